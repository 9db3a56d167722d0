// Offers a constant rate, open loop, and reports each request to `kneepoint load`.
//
// k6's arrival-rate executors need a VU for every request in flight, drop requests when they run out, and
// don't say when a request was due. Here a few VUs each keep a schedule and send without waiting.
// When MOST_IN_FLIGHT are in flight the next request waits for room, and its latency still runs from when it was due.
import http from 'k6/http';
import exec from 'k6/execution';
import { listed } from './list.js';
import { chooser, random } from './random.js';
import { faultOf } from './replies.js';
import { workload } from './workload.js';

function setting(name) {
  const value = Number(__ENV['KNEEPOINT_' + name] || NaN);
  if (Number.isNaN(value)) throw new Error(`KNEEPOINT_${name} must be a number`);
  return value;
}

const TARGET = __ENV.KNEEPOINT_TARGET;
const RATE = setting('RATE');
const VUS = setting('THREADS');
const DURATION_MS = setting('DURATION_MS');
const TIMEOUT_MS = setting('TIMEOUT_MS');
const MOST_IN_FLIGHT = Math.ceil(setting('MOST_IN_FLIGHT') / VUS);
const PHASE = setting('PHASE'); // a share of the gap between requests, so that pods take turns
const SEEDED = __ENV.KNEEPOINT_POSTS_PER_USER && { postsPerUser: setting('POSTS_PER_USER'), homePosts: __ENV.KNEEPOINT_HOME_POSTS };
const REPORT_EVERY_MS = 100;
const MOST_AT_ONCE = 32; // a VU that is behind must still read its replies

const GET = { timeout: TIMEOUT_MS, redirects: 0 };
const POST = { ...GET, headers: { 'Content-Type': 'application/x-www-form-urlencoded' } };

// Built here, in the init stage, so that none of it falls in the measured window.
const below = random(setting('SEED'), Math.max(__VU - 1, 0));
const choose = chooser(__ENV.KNEEPOINT_WEIGHTS || '6,3,1', below);
const requests = __ENV.KNEEPOINT_LIST ? listed(JSON.parse(open(__ENV.KNEEPOINT_LIST)), below, choose, GET) : {
  next: workload(__ENV.KNEEPOINT_WORKLOAD, setting('USERS'), below, choose, SEEDED),
  faultOf: (request, response) => (response.status === 200 ? faultOf(request.kind, response.body, SEEDED) : `status ${response.status}`),
};

export const options = {
  scenarios: {
    trial: { executor: 'per-vu-iterations', vus: VUS, iterations: 1, maxDuration: `${DURATION_MS + 30000}ms`, gracefulStop: '0s' },
  },
  systemTags: [],
  throw: true,
  // A Service's certificate is seldom for its name inside the cluster, and wrk2 checks none.
  insecureSkipTLSVerify: Boolean(__ENV.KNEEPOINT_LIST),
  // These two also size each VU's pool of idle connections.
  batch: MOST_IN_FLIGHT,
  batchPerHost: MOST_IN_FLIGHT,
};

export function setup() {
  return { start: Math.max(Date.now() + 30, setting('START_MS')) };
}

export default function ({ start }) {
  const vu = exec.vu.idInTest - 1;
  const dueAt = (index) => ((index + PHASE) * 1000) / RATE;
  let index = vu;
  let inFlight = 0;
  let reportedAt = -Infinity;
  let fullAt = -1; // when a request that was due last found no room
  let ended = false;
  let sent = [];
  let replies = [];
  let wrong = {};
  let errors = [];

  function send(id, now) {
    const request = requests.next();
    inFlight++;
    sent.push([id, now, dueAt(id) <= fullAt ? 1 : 0, request.type || 0]);
    http.asyncRequest(request.method, TARGET + request.path, request.body, request.params || (request.body ? POST : GET)).then(
      (response) => {
        const { timings } = response;
        const fault = requests.faultOf(request, response);
        if (fault) wrong[id] = fault;
        replies.push([id, Math.round(1000 * (timings.blocked + timings.duration)), Date.now() - start]);
        makeRoom();
      },
      (error) => {
        // The address is left out, as it may hold a secret.
        errors.push({ id, at: Date.now() - start, error: String(error).replace(/"https?:.*?"/, '').slice(-160) });
        makeRoom();
      },
    );
  }

  function makeRoom() {
    inFlight--;
    if (!ended && dueAt(index) <= fullAt) sendWhatIsDue();
  }

  // Returns the time at which it finished.
  function sendWhatIsDue() {
    let now = Date.now() - start;
    for (let n = 0; n < MOST_AT_ONCE && dueAt(index) <= now && dueAt(index) < DURATION_MS; n++) {
      if (inFlight >= MOST_IN_FLIGHT) {
        fullAt = now;
        break;
      }
      send(index, now);
      index += VUS;
      now = Date.now() - start;
    }
    return now;
  }

  function report(now, last) {
    console.log('kneepoint ' + JSON.stringify({ vu, start, now, last, full_at: fullAt, sent, replies, wrong, errors }));
    reportedAt = now;
    sent = [];
    replies = [];
    wrong = {};
    errors = [];
  }

  function tick() {
    const now = sendWhatIsDue();
    if (now >= DURATION_MS) {
      ended = true;
      // A last turn of the loop takes in the replies that came while this VU was busy or stalled.
      setTimeout(() => report(now, true), 1);
      return;
    }
    if (now - reportedAt >= REPORT_EVERY_MS) report(now, false);
    // A request that waits for room is sent by the reply that makes it, so a full VU needn't spin.
    const nextDue = inFlight >= MOST_IN_FLIGHT ? Math.max(dueAt(index), now + 2) : dueAt(index);
    const wake = Math.min(nextDue, reportedAt + REPORT_EVERY_MS, DURATION_MS);
    setTimeout(tick, Math.max(0, Math.ceil(wake - (Date.now() - start))));
  }
  tick();
}
