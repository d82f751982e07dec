# Neo4j, and lotcause to run against it. See docs/neo4j.md.
services:
  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    ports:
      - "127.0.0.1:7474:7474" # Neo4j Browser
      - "127.0.0.1:7687:7687" # Bolt
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?choose a password of 8 characters or more, with no slash}"
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 512m
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_dbms_usage__report_enabled: "false"
    volumes:
      - graph:/data
    healthcheck:
      # The password goes by the environment, so that it is on no command line.
      test:
        - CMD-SHELL
        - NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#neo4j/}" cypher-shell "RETURN 1"
      interval: 15s
      timeout: 15s
      retries: 5
      start_period: 60s

  lotcause:
    build: .
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      # One server needs no routing.
      LOTCAUSE_STORE: bolt://neo4j:7687
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: ${NEO4J_PASSWORD}
    volumes:
      - ${LOTCAUSE_DATA:-.}:/data

volumes:
  graph:
