// Reads a list of {panel, results} from standard input, and writes what each panel shows: {lines, empty} or {fault}.
import { json } from 'node:stream/consumers';
import { lastValueFrom } from 'rxjs';
import { framesOf, labelOf } from './frames.js';
import { grafana, theme } from './grafana.js';
import { views } from './views.js';

const fillLabels = (text, scope) =>
  text.replace(/\$\{__field\.labels\.(\w+)\}/g, (_, label) => {
    const { field } = scope.__dataContext.value;
    return field.type === grafana.FieldType.time ? '' : labelOf(field.labels, label);
  });

async function show({ panel, results }) {
  const transformed = await lastValueFrom(grafana.transformDataFrame(panel.transformations ?? [], framesOf(panel.targets, results)));
  const frames = grafana.applyFieldOverrides({ data: transformed, fieldConfig: panel.fieldConfig, replaceVariables: fillLabels, theme, timeZone: 'utc' });
  const lines = views[panel.type](panel, frames, results);
  if (lines.length > 0) {
    return { lines };
  }
  const { noValue } = panel.fieldConfig.defaults;
  return noValue ? { lines: [noValue], empty: true } : { fault: 'Grafana shows its own "No data"' };
}

const panels = await json(process.stdin);
const shown = await Promise.all(panels.map((panel) => show(panel).catch((error) => ({ fault: error.message }))));
process.stdout.write(JSON.stringify(shown));
