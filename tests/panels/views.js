// Each view gives the lines of text that a type of panel shows, or none if the panel shows its text for no data.
// It throws where the panel would show an error or mislead. The panels are not on npm, so their choices between
// drawing, an error and that text are restated from public/app/plugins/panel.
import { grafana, theme } from './grafana.js';

const { FieldType, formattedValueToString, getFieldDisplayName } = grafana;

const textOf = (field, value) => formattedValueToString(field.display(value));
const isNumber = (field) => field.type === FieldType.number;

function demand(condition, fault) {
  if (!condition) {
    throw new Error(fault);
  }
}

// nothingToDraw follows PanelDataErrorView, which shows the text for no data only if no frame has a row.
function nothingToDraw(frames) {
  demand(frames.every((frame) => frame.length === 0), 'Grafana shows "Cannot visualize data"');
  return [];
}

function reduced({ options, fieldConfig }, frames) {
  const { reduceOptions, textMode } = options;
  const values = grafana.getFieldDisplayValues({ data: frames, fieldConfig, reduceOptions, theme, replaceVariables: (text) => text });
  if (textMode === 'name') {
    demand(values.every(({ display }) => display.title), 'the panel is blank');
    return values.map(({ display }) => display.title);
  }
  return values
    .filter(({ view }) => view)
    .map(({ display }) => (textMode === 'value' ? '' : `${display.title}: `) + formattedValueToString(display));
}

function table({ options }, frames) {
  demand(frames.length <= 1, 'the queries are not merged, so the table shows only one of them');
  let [frame] = frames;
  if (!frame?.length) {
    return [];
  }
  const titles = frame.fields.map((field) => getFieldDisplayName(field, frame));
  frame.fields.forEach((field, i) => {
    demand(field.config.displayName, `the column ${titles[i]} has no title`);
    demand(isNumber(field) || !field.values.every((value) => /^\d+$/.test(value)), `the numbers of ${titles[i]} sort as text`);
  });
  for (const { displayName, desc } of options?.sortBy ?? []) {
    demand(titles.includes(displayName), `there is no column ${displayName} to sort by`);
    frame = grafana.sortDataFrame(frame, titles.indexOf(displayName), desc);
  }
  const rows = Array.from({ length: frame.length }, (_, row) => frame.fields.map((field) => textOf(field, field.values[row])));
  return [titles, ...rows].map((cells) => cells.join(' | '));
}

function trend(_, frames, [samples]) {
  demand(frames.length <= 1, 'Grafana shows "Only one frame is supported"');
  const [x, ...curves] = frames[0]?.fields.filter(isNumber) ?? [];
  demand(x, 'Grafana shows "No numeric fields found for X axis"');
  if (curves.length === 0) {
    return nothingToDraw(frames);
  }
  demand(x.values.every((value, i) => i === 0 || value > x.values[i - 1]), 'Grafana shows "Values must be in ascending order"');
  const points = curves.map((curve) => curve.values.flatMap((y, i) => (y === null ? [] : `${textOf(curve, y)} at ${textOf(x, x.values[i])}`)));
  // The pivot silently keeps one of the series that share a cell.
  demand(points.flat().length === samples.length, `${samples.length} series make ${points.flat().length} points`);
  return curves.map((curve, i) => `${getFieldDisplayName(curve, frames[0])}: ${points[i].join(', ')}`);
}

// At some instants Prometheus gives a rate of 1 as 0.9999999999999998, which Grafana would write as 1.000.
const withoutFloatError = (value) => Number(value.toPrecision(12));

// timeseries gives each line's last point.
function timeseries(_, frames) {
  const lines = frames.flatMap((frame) =>
    frame.fields.filter(isNumber).map((field) => `${getFieldDisplayName(field, frame, frames)}: ${textOf(field, withoutFloatError(field.values.at(-1)))}`),
  );
  return lines.length > 0 ? lines : nothingToDraw(frames);
}

export const views = { stat: reduced, bargauge: reduced, table, trend, timeseries };
