// A user's list of requests, as package folder compiles it. wrk2/list.lua makes the same draws in the same order.

// Returns a function that gives the next request, and one that says what is wrong with a reply to it.
export function listed({ requests, rows }, below, choose, params) {
  function fill(pieces, draws) {
    let text = '';
    for (const piece of pieces) {
      if (piece.draw === 0) text += piece.text;
      else text += piece.rows > 0 ? rows[piece.rows - 1][draws[piece.draw - 1]] : piece.from + draws[piece.draw - 1];
    }
    return text;
  }

  function make(type) {
    const template = requests[type];
    const draws = (template.draws || []).map((size) => below(size));
    const headers = {};
    for (const name in template.headers) headers[name] = fill(template.headers[name] || [], draws);
    return {
      type,
      method: template.method,
      path: fill(template.path, draws),
      body: template.body && fill(template.body, draws),
      params: { ...params, headers, responseType: template.contains ? 'text' : 'none' },
    };
  }

  const fixed = requests.map((template, type) => !template.draws && make(type));
  return {
    next() {
      const type = choose();
      return fixed[type] || make(type);
    },
    faultOf(request, response) {
      const { status: right, contains } = requests[request.type];
      const { status } = response;
      if (right && right.length > 0 ? !right.includes(status) : status < 200 || status > 299) return `status ${status}`;
      return contains && !(response.body || '').includes(contains) ? 'wrong body' : undefined;
    },
  };
}
