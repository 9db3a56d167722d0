// Turns Prometheus's answers into data frames, as Grafana's Prometheus data source does. That is partly Go, so it is
// restated here from pkg/promlib/querydata/response.go and packages/grafana-prometheus/src/result_transformer.ts.
import { grafana } from './grafana.js';

const { FieldType } = grafana;

// framesOf takes a panel's targets, and the series that Prometheus gave for each.
export function framesOf(targets, results) {
  const isTable = targets.every((target) => target.format === 'table');
  const frames = targets.flatMap((target, i) => {
    if (isTable && (targets.length > 1 || results[i].length > 0)) {
      return tableFrame(results[i], targets.length > 1 ? `Value #${target.refId}` : 'Value', target);
    }
    return results[i].length > 0 ? results[i].map((series) => seriesFrame(series, target)) : { refId: target.refId, fields: [] };
  });
  return frames.map((frame) => grafana.createDataFrame(frame));
}

function seriesFrame({ metric, value, values = [value] }, { refId, expr, legendFormat }) {
  const name = legendFormat ? legendFormat.replace(/\{\{(\w+)\}\}/g, (_, label) => labelOf(metric, label)) : expr;
  return {
    refId,
    meta: { type: grafana.DataFrameType.TimeSeriesMulti },
    fields: [timeField(values), { ...valueField(metric.__name__ ?? 'Value', values), labels: metric, config: { displayNameFromDS: name } }],
  };
}

function tableFrame(vector, valueName, { refId }) {
  const samples = vector.map((series) => series.value);
  const labels = new Set(vector.flatMap((series) => Object.keys(series.metric).sort()));
  const labelField = (name) => ({ name, type: FieldType.string, values: vector.map((series) => series.metric[name] ?? '') });
  return { refId, fields: [timeField(samples), ...[...labels].map(labelField), valueField(valueName, samples)] };
}

const timeField = (samples) => ({ name: 'Time', type: FieldType.time, values: samples.map(([seconds]) => 1000 * seconds) });

function valueField(name, samples) {
  const values = samples.map(([, text]) => Number(text));
  if (!values.every(Number.isFinite)) {
    throw new Error(`a value is not finite: ${samples.map(([, text]) => text)}`);
  }
  return { name, type: FieldType.number, values };
}

// labelOf is stricter than Grafana, which would leave a gap in the name.
export function labelOf(labels, name) {
  if (!labels?.[name]) {
    throw new Error(`${JSON.stringify(labels)} lacks the label ${name}, by which it is named`);
  }
  return labels[name];
}
