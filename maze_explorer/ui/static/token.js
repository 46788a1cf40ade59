// The server's token. Local storage belongs to one host and port, so no other server gets to see it.

const TOKENS = "maze-explorer-tokens"

// A few are kept, newest first, so that an old link does not replace the token that works.
function rememberedTokens(given) {
  let tokens = given ? [given] : []
  try {
    tokens = [...new Set([...tokens, ...JSON.parse(localStorage.getItem(TOKENS) ?? "[]")])].slice(0, MOST_TOKENS)
    localStorage.setItem(TOKENS, JSON.stringify(tokens))
  } catch {
    // With storage switched off, only the address unlocks.
  }
  return tokens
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
