// Stands in for a served explorer until the server has seen this browser's tokens.

// Whoever wrote a link that names a Bokeh session can join that session, so it must not be unlocked.
const DROPPED = ["token", "bokeh-session-id", "bokeh-token"]

export function render({model}) {
  const address = new URL(location.href), query = address.searchParams
  const tokens = rememberedTokens(query.get("token"))
  if (!DROPPED.some((name) => query.has(name))) return void model.send_msg(JSON.stringify(tokens))
  for (const name of DROPPED) query.delete(name)
  // After history.replaceState, the browser's list of visited pages would still show the token.
  location.replace(address)
}
