// The socialNetwork requests. wrk2/workload.lua makes the same draws in the same order.

const ALPHABET = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';
const DIGITS = '0123456789';

// Drawing a character at a time would be most of k6's work, so text is drawn in pairs.
function pairsOf(characters) {
  const pairs = [];
  for (const first of characters) {
    for (const second of characters) pairs.push(first + second);
  }
  return pairs;
}

// DeathStarBench starts a read at a rank from 0 to 100.
const RANKS = 101;

// Returns a function that gives the next request. choose draws the type of a mixed one.
// With seeded, which is { postsPerUser, homePosts }, reads start only at ranks that hold a post.
export function workload(name, users, below, choose, seeded) {
  const composes = name === 'compose-post' || name === 'mixed';
  const letterPairs = composes ? pairsOf(ALPHABET) : [];
  const digitPairs = pairsOf(DIGITS);
  function text(pairs, length) {
    const drawn = [];
    for (let i = 0; i < length; i += 2) drawn.push(pairs[below(pairs.length)]);
    return drawn.join('');
  }

  function compose() {
    const author = below(users);
    let post = text(letterPairs, 256);
    for (let n = 1 + below(6); n > 0; n--) {
      post += ' @username_' + ((author + 1 + below(users - 1)) % users);
    }
    for (let n = 1 + below(6); n > 0; n--) post += ' http://' + text(letterPairs, 64);
    const ids = [];
    const types = [];
    for (let n = 1 + below(5); n > 0; n--) {
      ids.push('"' + text(digitPairs, 18) + '"');
      types.push('"png"');
    }
    // The form goes unescaped, as DeathStarBench's own scripts send it.
    const body = `username=username_${author}&user_id=${author}&text=${post}` +
      `&media_ids=[${ids.join(',')}]&media_types=[${types.join(',')}]&post_type=0`;
    return { kind: 'compose', method: 'POST', path: '/wrk2-api/post/compose', body };
  }

  // homePosts has two hex digits for each of its equal groups of users. Without it, each user has at least one friend's posts.
  function postsOn(timeline, user) {
    if (timeline === 'user-timeline' || !seeded.homePosts) return seeded.postsPerUser;
    const at = 2 * Math.floor((user * (seeded.homePosts.length / 2)) / users);
    return parseInt(seeded.homePosts.slice(at, at + 2), 16);
  }

  function read(timeline) {
    const user = below(users);
    const start = below(seeded ? Math.min(postsOn(timeline, user), RANKS) : RANKS);
    return { kind: 'read', method: 'GET', path: `/wrk2-api/${timeline}/read?user_id=${user}&start=${start}&stop=${start + 10}`, body: null };
  }

  const next = {
    'calibration': () => ({ kind: 'calibration', method: 'GET', path: '/', body: null }),
    'compose-post': compose,
    'read-home-timeline': () => read('home-timeline'),
    'read-user-timeline': () => read('user-timeline'),
    'mixed': () => {
      const type = choose();
      const request = type === 2 ? compose() : read(type === 0 ? 'home-timeline' : 'user-timeline');
      request.type = type;
      return request;
    },
  }[name];
  if (!next) throw new Error(`KNEEPOINT_WORKLOAD: no workload is called ${name}`);
  if (name !== 'calibration' && !(users >= 2)) throw new Error('KNEEPOINT_USERS must be at least 2');
  return next;
}
