// A user's list of requests, as package folder compiles it. wrk2/list.lua makes the same draws in the same order.
// k6's interpreter is slow at iterators, closures and spreads, so what runs for each request uses none.

// Returns a function that gives the next request, and one that says what is wrong with a reply to it.
export function listed({ requests, rows }, below, choose, common) {
  const draws = [];

  function fill(pieces) {
    let text = '';
    for (let i = 0; i < pieces.length; i++) {
      const piece = pieces[i];
      if (piece.draw === 0) text += piece.text;
      else text += piece.rows > 0 ? rows[piece.rows - 1][draws[piece.draw - 1]] : piece.from + draws[piece.draw - 1];
    }
    return text;
  }

  function paramsOf(template) {
    const params = { ...common };
    if (!template.contains) params.responseType = 'none';
    for (const name in template.headers) params.headers = { ...params.headers, [name]: fill(template.headers[name] || []) };
    return params;
  }

  for (const template of requests) {
    const headersVary = Object.values(template.headers).some((pieces) => (pieces || []).some((piece) => piece.draw > 0));
    template.params = !headersVary && paramsOf(template);
    template.draws = template.draws || [];
    template.status = template.status || [];
  }

  return {
    next() {
      const type = choose();
      const template = requests[type];
      for (let i = 0; i < template.draws.length; i++) draws[i] = below(template.draws[i]);
      return { type, method: template.method, path: fill(template.path), body: template.body && fill(template.body), params: template.params || paramsOf(template) };
    },
    faultOf(request, response) {
      const template = requests[request.type];
      const status = response.status;
      if (template.status.length > 0 ? !template.status.includes(status) : status < 200 || status > 299) return `status ${status}`;
      return template.contains && !(response.body || '').includes(template.contains) ? 'wrong body' : undefined;
    },
  };
}
