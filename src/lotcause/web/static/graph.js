// Draws the lines of the graph page, and follows a chosen node upstream and downstream.
(() => {
  const LINKS_AT_FIRST = 50;
  const MOST_TO_STEER = 300; // more lines than this are a thicket however they run
  const ARROW = 7;
  const BOWS = [3, -3, 6, -6, 10, -10, 15, -15]; // how far to try, the least first

  const byId = (id) => document.getElementById(id);
  const ties = JSON.parse(byId("ties").textContent); // its links come strongest first
  const pages = document.querySelector(".explorer").dataset;
  const map = document.querySelector(".map");
  const nodes = new Map([...map.querySelectorAll(".node")].map((node) => [node.dataset.name, node]));
  const qualities = [...nodes.keys()].filter((name) => nodes.get(name).dataset.role === "quality");
  const touches = (tie, name) => tie.source === name || tie.target === name;
  const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
  const figure = (value) => Number(value.toPrecision(2));
  let chosen = null;

  /** The names that `links` lead to from `starts`, followed from their end `from` to `to`. */
  function reach(starts, links, from, to) {
    const leaving = Map.groupBy(links, (link) => link[from]);
    const reached = new Set(starts);
    for (const name of reached) for (const link of leaving.get(name) ?? []) reached.add(link[to]);
    return reached;
  }

  function leadingTo(ends, links) {
    const above = reach(ends, links, "target", "source");
    return links.filter((link) => above.has(link.target));
  }

  /** The `count` strongest links, and those of the chosen node however weak they are. */
  function strongest(count) {
    const links = ties.links.filter((link, place) => place < count || touches(link, chosen));
    return byId("relevant").checked ? leadingTo([...qualities, chosen], links) : links;
  }

  /** The lines to draw, each with its kind and width. */
  function lines() {
    let links = strongest(byId("links").valueAsNumber).map((link) => ({ ...link, kind: "learned" }));
    if (chosen) {
      const below = reach([chosen], links, "source", "target");
      links = [
        ...leadingTo([chosen], links).map((link) => ({ ...link, kind: "upstream" })),
        ...links.filter((link) => below.has(link.source)).map((link) => ({ ...link, kind: "downstream" })),
      ];
    }
    const wanted = (list, box) => list.filter((tie) => byId(box).checked && (!chosen || touches(tie, chosen)));
    const most = ties.causes[0]?.defects;
    return [
      ...links.map((tie) => ({ ...tie, width: 0.6 + 2 * Math.min(tie.strength, 1.2) })),
      ...wanted(ties.causes, "causes").map((tie) => ({ ...tie, kind: "blame", width: 1 + (4 * tie.defects) / most })),
      ...wanted(ties.claims, "claims").filter(({ kind }) => kind === "supports" || kind === "refutes"),
    ].filter(({ source, target }) => nodes.has(source) && nodes.has(target));
  }

  /** From one box to another. Within a row it loops underneath, and it bows past `obstacles`. */
  function curve(from, to, obstacles, side) {
    const [x1, x2] = [from.middle, to.middle];
    if (Math.abs(from.top - to.top) < ARROW) {
      const under = from.bottom + ARROW + Math.min(10 + Math.abs(x2 - x1) / 30, 22);
      return `M${x1} ${from.bottom}C${x1} ${under} ${x2} ${under} ${x2} ${to.bottom + ARROW}`;
    }
    const [y1, y2] = from.top < to.top ? [from.bottom, to.top - ARROW] : [from.top, to.bottom + ARROW];
    const between = obstacles.filter(({ top }) => (top - y1) * (y2 - top) > 0 && top !== to.top && top !== from.top);
    const crossings = (bow) => between.filter((box) => {
      const t = ((box.top + box.bottom) / 2 - y1) / (y2 - y1);
      const x = x1 + (x2 - x1) * t * t * (3 - 2 * t) + 3 * bow * t * (1 - t);
      return Math.abs(x - box.middle) < box.width / 2 + 3;
    }).length;
    const inside = (bow) => Math.abs((x1 + x2) / 2 + 0.75 * bow - map.clientWidth / 2) < 0.42 * map.clientWidth;
    const bows = BOWS.map((share) => side * share * Math.sqrt(Math.abs(y2 - y1))).filter(inside);
    const bow = bows.reduce((best, each) => (crossings(each) < crossings(best) ? each : best), 0);
    const third = (y2 - y1) / 3;
    return `M${x1} ${y1}C${x1 + bow} ${y1 + third} ${x2 + bow} ${y2 - third} ${x2} ${y2}`;
  }

  function draw() {
    const shown = lines();
    const reached = new Set([chosen, ...shown.flatMap(({ source, target }) => [source, target])]);
    const sought = byId("find").value.trim().toLowerCase();
    for (const [name, node] of nodes) {
      const match = Boolean(sought) && name.toLowerCase().includes(sought);
      const notable = reached.has(name) || node.querySelector("b") || qualities.includes(name) || !shown.length;
      node.hidden = Boolean(chosen) && !reached.has(name) && !match;
      node.classList.toggle("match", match);
      node.classList.toggle("faded", sought ? !match : !notable);
      node.ariaPressed = name === chosen;
    }
    for (const group of map.querySelectorAll(".band, .nodes")) group.hidden = !group.querySelector(".node:not([hidden])");
    for (const band of map.querySelectorAll(".band")) {
      const within = shown.filter((tie) => band.contains(nodes.get(tie.source)) && band.contains(nodes.get(tie.target)));
      band.style.setProperty("--room", `${Math.min((chosen ? 14 : 9) + within.length / 2, 26)}px`);
    }
    const origin = map.querySelector("svg").getBoundingClientRect();
    reached.delete(null);
    const boxes = new Map([...reached].map((name) => {
      const { left, top, bottom, width } = nodes.get(name).getBoundingClientRect();
      return [name, { top: top - origin.top, bottom: bottom - origin.top, middle: left + width / 2 - origin.left, width }];
    }));
    const obstacles = shown.length > MOST_TO_STEER ? [] : [...boxes.values()];
    map.querySelector("g").replaceChildren(...shown.map((tie) => {
      const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
      path.setAttribute("d", curve(boxes.get(tie.source), boxes.get(tie.target), obstacles, "strength" in tie ? 1 : -1));
      path.setAttribute("class", tie.kind);
      path.setAttribute("stroke-width", tie.width ?? 2);
      path.setAttribute("marker-end", `url(#to-${tie.kind})`);
      return Object.assign(path, { tie });
    }));
    const weakest = ties.links[byId("links").value - 1];
    byId("strongest").textContent = weakest ? `Links of strength ${figure(weakest.strength)} or more` : "No learned links";
    if (!map.querySelector(".node[tabindex='0']:not([hidden])")) enter(map.querySelector(".node:not([hidden])"));
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  function describe() {
    byId("details").hidden = !chosen;
    byId("legend").hidden = Boolean(chosen);
    if (!chosen) return;
    const node = nodes.get(chosen);
    const other = (tie) => (tie.source === chosen ? tie.target : tie.source);
    const jump = (tie) => element("button", { className: "link", onclick: () => choose(other(tie), true) }, other(tie));
    const linkTo = (page, query, text) => element("a", { href: `${page}?${new URLSearchParams(query)}` }, text);
    const strength = ({ strength }) => element("span", { className: "aside" }, `strength ${figure(strength)}`);
    const defects = (tie) => linkTo(pages.batches, { cause: tie.source, quality: tie.target }, counted(tie.defects, "defect"));
    const claims = ({ source, kind, claims }) => {
      const [show, said] = { supports: ["confirmed", "for"], refutes: ["confirmed", "against"] }[kind] ?? [kind, kind];
      return linkTo(pages.claims, { cause: source, show }, `${claims} ${said}`);
    };
    const list = (title, kind, found, detail) => (found.length ? [
      element("h3", {}, element("i", { className: `swatch ${kind}` }), ` ${title}`),
      element("ul", {}, ...found.map((tie) => element("li", {}, jump(tie), detail(tie)))),
    ] : []);
    const own = (all) => all.filter((tie) => touches(tie, chosen));
    const { role, unit } = node.dataset;
    const place = role === "quality" ? "" : ` at ${node.closest(".band").ariaLabel}`;
    const lists = [
      ...list(role === "quality" ? "Traced causes" : "Traced as a cause of", "blame", own(ties.causes), defects),
      ...list("Claims", "supports", own(ties.claims), claims),
      ...list("Moved by", "upstream", ties.links.filter(({ target }) => target === chosen), strength),
      ...list("Moves", "downstream", ties.links.filter(({ source }) => source === chosen), strength),
    ];
    byId("details").replaceChildren(
      element("h2", {}, chosen),
      element("p", { className: "aside" }, `A ${role}${place}${unit && `, in ${unit}`}. `,
        element("button", { className: "link", onclick: () => choose(null) }, "Show everything")),
      ...(lists.length ? lists : [element("p", {}, "No link, cause or claim is known for it.")]));
  }

  function choose(name, focusing) {
    chosen = nodes.has(name) ? name : null;
    history.replaceState(null, "", chosen ? `?${new URLSearchParams({ node: chosen })}` : location.pathname);
    byId("find").value = "";
    draw();
    describe();
    if (chosen && focusing) enter(nodes.get(chosen)).focus();
    nodes.get(chosen)?.scrollIntoView({ block: "nearest" });
    point(null);
  }

  /** The map is one stop of the Tab key, and this is the node that takes it. */
  function enter(node) {
    for (const each of nodes.values()) each.tabIndex = each === node ? 0 : -1;
    return node;
  }

  function move(node, [across, down]) {
    const here = node.getBoundingClientRect();
    const distance = (each) => {
      const { left, top } = each.getBoundingClientRect();
      const [x, y] = [left - here.left, top - here.top];
      const ahead = down ? y * down > 1 : x * across > 1 && Math.abs(y) < 1;
      return ahead && !each.hidden ? 100 * Math.abs(y) + Math.abs(x) : Infinity;
    };
    const next = [...nodes.values()].reduce((best, each) => (distance(each) < distance(best) ? each : best), node);
    enter(next).focus();
  }

  function point(name) {
    map.classList.toggle("pointing", Boolean(name) && name !== chosen);
    for (const path of map.querySelectorAll("g path")) path.classList.toggle("near", touches(path.tie, name));
  }

  for (const [name, node] of nodes) {
    node.addEventListener("click", () => choose(name === chosen ? null : name, true));
    for (const type of ["pointerenter", "focus"]) node.addEventListener(type, () => point(name));
    for (const type of ["pointerleave", "blur"]) node.addEventListener(type, () => point(null));
    node.addEventListener("keydown", (event) => {
      const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
      if (!way) return;
      event.preventDefault();
      move(node, way);
    });
  }
  for (const id of ["find", "links", "relevant", "causes", "claims"]) byId(id).addEventListener("input", draw);
  byId("find").addEventListener("input", () => map.querySelector(".match")?.scrollIntoView({ block: "nearest", inline: "nearest" }));
  byId("find").addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    const matches = [...map.querySelectorAll(".match")].map((node) => node.dataset.name);
    if (matches.length) choose(matches.reduce((a, b) => (b.length < a.length ? b : a)), true);
  });
  addEventListener("keydown", (event) => event.key === "Escape" && choose(null));
  addEventListener("resize", draw);

  let count = ties.links.length;
  while (strongest(count).length > LINKS_AT_FIRST) count = Math.floor(0.97 * count);
  byId("links").value = count;
  choose(new URLSearchParams(location.search).get("node"));
})();
