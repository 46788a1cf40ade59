// The server's token. Local storage belongs to one host and port, so no other server gets to see it.

const TOKENS = "maze-explorer-tokens"

// A few are kept, newest first, so that an old link does not replace the token that works.
function rememberedTokens(given) {
  try {
    const all = [given, ...JSON.parse(localStorage.getItem(TOKENS) ?? "[]")].filter(Boolean)
    const tokens = [...new Set(all)].slice(0, MOST_TOKENS)
    localStorage.setItem(TOKENS, JSON.stringify(tokens))
    return tokens
  } catch {
    return [] // A browser that blocks storage can still be a visitor.
  }
}

function watchUnlocking(root) {
  root.addEventListener("submit", (event) => {
    event.preventDefault()
    // The token, or the whole address that the terminal shows.
    const text = event.target.querySelector("input").value.trim()
    rememberedTokens(new URLSearchParams(text.split("?")[1]).get("token") ?? text)
    location.reload()
  })
}
