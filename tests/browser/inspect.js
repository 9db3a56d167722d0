// Returns what a reader would find wrong with the page as it is laid out.
(() => {
  const problems = [];
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const printed = matchMedia("print").matches;
  const smallestText = printed ? 8.5 : 9.5;

  const { scrollWidth, clientWidth } = document.documentElement;
  if (scrollWidth > clientWidth) problems.push(`the page is ${scrollWidth} px wide in a window of ${clientWidth}`);
  for (const element of all("script, img, iframe, link, object, [onerror], [onload]")) {
    problems.push(`it holds ${element.outerHTML}`);
  }

  for (const figure of all("figure")) {
    const title = figure.querySelector("h3")?.textContent;
    const shown = all("[role=img] > svg", figure).filter((svg) => svg.checkVisibility());
    if (shown.length !== 1) {
      problems.push(`${title}: ${shown.length} drawings are shown`);
      continue;
    }
    const [svg] = shown;
    const frame = svg.getBoundingClientRect();
    const painted = all("path", svg).filter((path) => getComputedStyle(path).fill !== "none" || getComputedStyle(path).stroke !== "none");
    const labels = all("text", svg).filter((text) => text.textContent);
    if (frame.height < 40 || painted.length < 4 || labels.length < 3) problems.push(`${title}: it is blank`);

    const boxes = labels.map((label) => label.getBoundingClientRect());
    labels.forEach((label, i) => {
      const box = boxes[i];
      const name = `${title}: "${label.textContent}"`;
      const size = (parseFloat(getComputedStyle(label).fontSize) * frame.width) / svg.viewBox.baseVal.width;
      if (size < smallestText) problems.push(`${name} is ${size.toFixed(1)} px high`);
      if (box.left < frame.left - 2 || box.right > frame.right + 2 || box.top < frame.top - 3 || box.bottom > frame.bottom + 3) {
        problems.push(`${name} is cut off`);
      }
      const overlaps = (other) =>
        Math.min(box.right, other.right) - Math.max(box.left, other.left) > 1 &&
        Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top) > 4;
      if (boxes.slice(0, i).some(overlaps)) problems.push(`${name} overlaps another label`);
    });
  }

  for (const flame of all(".flame")) {
    flame.open = true;
    const title = flame.querySelector("summary").textContent;
    const rows = all(".stacks > div", flame).map((row) => all("span", row).map((box) => box.getBoundingClientRect()));
    if (rows.length < 2 || rows.at(-1)[0].width < flame.clientWidth - 1) problems.push(`${title}: it is blank`);
    rows.slice(0, -1).forEach((row, i) => {
      const stands = (box) => rows[i + 1].some((below) => below.top >= box.bottom && below.left <= box.left + 1 && below.right >= box.right - 1);
      if (!row.every(stands)) problems.push(`${title}: a box in row ${i + 1} stands on no caller`);
    });
  }
  return { charts: all("figure, .flame").length, problems, text: document.body.innerText };
})();
