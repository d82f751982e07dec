// Draws each figure from the JSON inside it, and fits the figures to the paper when printing.
(async () => {
  const root = document.documentElement;
  const plots = [...document.querySelectorAll(".plot")];
  const config = {
    responsive: true,
    displaylogo: false,
    // A list of our own, since Plotly's includes a button that sends the data to its cloud.
    modeBarButtons: [["toImage", "resetScale2d"]],
    showTips: false,
  };

  function fit(printing) {
    // Browsers announce printing before they lay the page out for it, so that is done here.
    root.classList.toggle("printing", printing);
    for (const plot of plots.filter((plot) => plot.clientWidth)) {
      Plotly.relayout(plot, { width: printing ? plot.clientWidth : null });
    }
  }

  await Promise.all(plots.map((plot) => {
    const { data, layout } = JSON.parse(plot.querySelector("script").textContent);
    layout.template.layout.font.family = getComputedStyle(plot).fontFamily;
    plot.style.height = `${layout.height}px`;
    delete layout.height;
    return Plotly.newPlot(plot, data, layout, config);
  }));
  addEventListener("beforeprint", () => fit(true));
  addEventListener("afterprint", () => fit(false));
  root.dataset.drawn = "";
})();
