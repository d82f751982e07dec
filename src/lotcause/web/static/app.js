// Conveniences for forms and jobs, which also work without it.
(() => {
  const all = (selector) => document.querySelectorAll(selector);

  for (const link of all("[data-back]")) {
    link.addEventListener("click", (event) => {
      if (history.length < 2) return;
      event.preventDefault();
      history.back();
    });
  }

  for (const input of all("[data-limit]")) {
    input.addEventListener("change", () => {
      const limit = Number(input.dataset.limit);
      const bytes = [...input.files].reduce((sum, file) => sum + file.size, 0);
      input.setCustomValidity(bytes > limit ? `One upload may hold ${limit / 2 ** 20} MB.` : "");
      input.reportValidity();
    });
  }

  for (const box of all("[data-tick-all]")) {
    box.addEventListener("change", () => {
      for (const each of box.form.querySelectorAll("[name=id]")) each.checked = box.checked;
    });
  }

  for (const area of all("[data-sends]")) {
    area.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) area.form.requestSubmit();
    });
  }

  // A form that writes is sent once, and shows that it is on its way.
  for (const form of all("form[method=post]")) {
    form.addEventListener("submit", (event) => {
      if (form.ariaBusy) event.preventDefault();
      form.ariaBusy = "true";
      setTimeout(() => (form.ariaBusy = null), 2000); // a download never leaves the page
    });
    addEventListener("pageshow", () => (form.ariaBusy = null));
  }

  async function follow(panel) {
    const part = (name) => panel.querySelector(`[data-${name}]`);
    const answer = await fetch(panel.dataset.job).catch(() => null);
    if (answer) {
      const job = await answer.json();
      if (!answer.ok || job.is_over) return location.reload();
      if (part("step").textContent !== `${job.step}…`) part("step").textContent = `${job.step}…`;
      part("seconds").textContent = `${job.seconds} s`;
      for (const [kind, text] of job.messages.slice(part("messages").children.length)) {
        const className = `note ${kind === "done" ? "good" : "warning"}`;
        part("messages").append(Object.assign(document.createElement("p"), { className, textContent: text }));
      }
    } else {
      part("step").textContent = "The app does not answer. Is lotcause serve still running?";
    }
    setTimeout(follow, 400, panel);
  }
  all("[data-job]").forEach(follow);
})();
