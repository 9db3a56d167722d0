// Loads @grafana/data, and registers what Grafana's application would register when it starts.
import { createRequire } from 'node:module';
import { JSDOM } from 'jsdom';

// Standard output is for our answer, and the library logs as it loads.
globalThis.console = new console.Console(process.stderr);

// The library reads the browser's globals as it loads.
const { window } = new JSDOM('', { url: 'http://localhost/' });
for (const name of ['window', 'document', 'navigator', 'localStorage']) {
  Object.defineProperty(globalThis, name, { value: window[name], configurable: true });
}

export const grafana = createRequire(import.meta.url)('@grafana/data');
export const theme = grafana.createTheme();

grafana.standardTransformersRegistry.setInit(() =>
  Object.values(grafana.standardTransformers)
    .filter((transformation, i, all) => all.findIndex(({ id }) => id === transformation.id) === i)
    .map((transformation) => ({ id: transformation.id, name: transformation.name, transformation })),
);

const anyField = () => true;
const numberField = (field) => field.type === grafana.FieldType.number;

// These are the field options that decide a panel's text, as public/app/core/components/OptionsUI/registry.tsx has them.
grafana.standardFieldConfigEditorRegistry.setInit(() =>
  [
    { id: 'displayName', process: grafana.displayNameOverrideProcessor, shouldApply: anyField, settings: { expandTemplateVars: true } },
    { id: 'unit', process: grafana.stringOverrideProcessor, shouldApply: anyField },
    { id: 'noValue', process: grafana.stringOverrideProcessor, shouldApply: anyField },
    { id: 'decimals', process: grafana.numberOverrideProcessor, shouldApply: numberField },
  ].map((option) => ({ ...option, name: option.id, path: option.id })),
);
