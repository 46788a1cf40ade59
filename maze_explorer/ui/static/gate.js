// Stands in for a served explorer until the server has seen this browser's tokens.

// Whoever wrote a link that names a Bokeh session can join that session, so it must not be unlocked.
const namesSession = (name) => name === "bokeh-session-id" || name === "bokeh-token"

export function render({model}) {
  const address = new URL(location.href), query = address.searchParams
  const tokens = rememberedTokens(query.get("token"))
  for (const name of [...query.keys()]) if (name === "token" || namesSession(name)) query.delete(name)
  if (address.href !== location.href) history.replaceState(history.state, "", address)
  // As it was requested, since another explorer on this page may have cleaned the address already.
  const requested = new URL(performance.getEntriesByType("navigation")[0].name).searchParams
  model.send_msg(JSON.stringify([...requested.keys()].some(namesSession) ? [] : tokens))
}
