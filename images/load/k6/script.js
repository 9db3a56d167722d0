// Runs a user's own k6 script at the rate that `kneepoint load` sets. That program puts a copy of this file beside the
// script, with the script's name in the first import, and reads every sample from k6's CSV output.
import * as script from './USER_SCRIPT';
import http from 'k6/http';
import { Counter } from 'k6/metrics';

// k6 has no sample for an iteration's start, nor for an exception.
const begun = new Counter('kneepoint_begun');
const thrown = new Counter('kneepoint_thrown');

// These say how much load there is, how it is judged, and where the samples go.
const OVERRULED = ['vus', 'duration', 'iterations', 'stages', 'scenarios', 'rps', 'minIterationDuration', 'thresholds', 'ext', 'cloud', 'paused'];

const theirs = script.options || {};
const scenarios = Object.values(theirs.scenarios || {});
const entries = [...new Set(scenarios.map((scenario) => JSON.stringify([scenario.exec || 'default', scenario.env])))];
if (entries.length > 1) {
  throw new Error('the script has scenarios that do different things, and a run has one rate: export a default function that mixes them');
}
const { exec = 'default', env, tags } = scenarios[0] || {};
const iterate = script[exec];
if (typeof iterate !== 'function') throw new Error(`the script exports no function called ${exec}`);

const { scenarios: ours, systemTags, startLine } = JSON.parse(__ENV.KNEEPOINT_SETTINGS);
export const options = {
  // A Service's certificate is seldom for its name inside the cluster.
  insecureSkipTLSVerify: __ENV.BASE_URL.startsWith('https:'),
  ...Object.fromEntries(Object.entries(theirs).filter(([name]) => !OVERRULED.includes(name))),
  scenarios: Object.fromEntries(Object.entries(ours).map(([name, scenario]) => [name, { ...scenario, env, tags }])),
  systemTags,
  setupTimeout: '10m',
};

// The start line answers once the application is idle and every load pod is this far.
export async function setup() {
  const data = script.setup && (await script.setup());
  http.get(startLine, { timeout: '10m' });
  return data;
}

export function teardown(data) {
  return script.teardown && script.teardown(data);
}

function report(error) {
  thrown.add(1, { error: String(error).slice(0, 16000) });
}

// Exported for the scenario that opens the VUs' connections, whose iterations are not counted.
export function runIteration(data) {
  try {
    const result = iterate(data);
    return result instanceof Promise ? result.catch(report) : undefined;
  } catch (error) {
    return report(error);
  }
}

export default function (data) {
  begun.add(1);
  return runIteration(data);
}
