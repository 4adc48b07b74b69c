// Paints patients' points as a few SVG paths, so that a selection shows without Plotly drawing again.
// Plotly keeps the axes, the legend, hovering and the lasso. Unlike WebGL, this costs nothing to start.
(() => {
  const covaria = (window.covaria ??= {});
  const LAYERS = 16; // a path has one opacity, so points darken each other only across paths

  const isPatients = (trace) => trace.meta === "patients";

  covaria.withoutPoints = (data) =>
    data.map((trace) => (isPatients(trace) ? { ...trace, marker: { ...trace.marker, maxdisplayed: 1 } } : trace));

  function dots({ x, y }, places, { xaxis, yaxis }, { color, size, opacity }) {
    const moves = Array(LAYERS).fill("");
    places.forEach((i, n) => (moves[n % LAYERS] += `M${xaxis.c2p(x[i])},${yaxis.c2p(y[i])}h0`));
    const group = document.createElementNS("http://www.w3.org/2000/svg", "g");
    Object.assign(group.style, { stroke: color, strokeWidth: size, strokeOpacity: opacity, strokeLinecap: "round" });
    group.innerHTML = moves.map((move) => move && `<path d="${move}"/>`).join("");
    return group;
  }

  // `node.lit` lists each trace's selected points, and is null while nobody is selected.
  covaria.paintPoints = (node) => {
    for (const group of node.querySelectorAll(".scatterlayer .trace")) {
      const { index } = group.__data__[0].trace;
      const trace = node.data[index];
      group.querySelectorAll(".dots").forEach((old) => old.remove());
      group.classList.toggle("painted", isPatients(trace));
      if (!isPatients(trace)) continue;
      const layer = (places, style) => dots(trace, places, node._fullLayout, { ...trace.marker, ...style?.marker });
      const lit = node.lit && (node.lit[index] ?? []);
      const layers = [layer([...trace.x.keys()], lit && trace.unselected), layer(lit ?? [], trace.selected)];
      layers.forEach((each) => each.classList.add("dots"));
      group.append(...layers);
    }
  };

  // Lights the points under a gesture in every chart at once. The server's answer follows.
  covaria.foresee = (points, adds) => {
    const rows = new Set(points.filter((point) => isPatients(point.data)).map((point) => point.customdata));
    if (!rows.size) return;
    for (const node of document.querySelectorAll("[data-chart]")) {
      if (!node.data?.some(isPatients)) continue;
      node.lit = node.data.map((trace, t) => {
        const kept = new Set(adds ? node.answered?.[t] : []);
        return isPatients(trace) ? [...trace.x.keys()].filter((i) => rows.has(trace.customdata[i]) || kept.has(i)) : null;
      });
      covaria.paintPoints(node);
    }
  };
})();
