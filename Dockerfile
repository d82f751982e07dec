FROM python:3.11-slim

# LightGBM needs OpenMP.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/lotcause
COPY pyproject.toml requirements.lock README.md LICENSE ./
COPY src src
RUN pip install --no-cache-dir --constraint requirements.lock . \
    && useradd --create-home --uid 1000 lotcause

USER lotcause
WORKDIR /data
ENTRYPOINT ["lotcause"]
CMD ["--help"]
