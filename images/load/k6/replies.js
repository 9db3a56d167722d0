// Tells the application's replies from anything else. wrk2/replies.lua has the same rules.
// On a shared 2-core x86-64 machine, with pages of 12 KB, the check raised k6 1.2.3's CPU for a mixed request
// from 0.28 to 0.31 ms at 1,000/s, and from 0.35 to 0.45 ms at 500/s.

// Returns the kind of request that a body answers, 'empty' for a timeline with no posts, or undefined.
// A page is known by its brackets and a post's id, as parsing it would be most of k6's work.
function kindOf(body) {
  const text = body.trim();
  if (text === 'OK') return 'calibration';
  if (text === 'Successfully upload post') return 'compose';
  if (text === '[]' || text === '{}') return 'empty'; // DeathStarBench writes an empty list as {}
  if (text.startsWith('[') && text.endsWith(']') && text.includes('"post_id"')) return 'read';
  return undefined;
}

// Returns what is wrong with the body of a reply to a request of this kind, or undefined.
export function faultOf(kind, body, pagesHoldPosts) {
  const answered = kindOf(body || '');
  if (kind === 'read' && answered === 'empty') return pagesHoldPosts ? 'empty page' : undefined;
  return answered === kind ? undefined : 'wrong body';
}
