// Each service is its own function, so the browser asks each one directly.

for (const badge of document.querySelectorAll("[data-probe]")) {
  const { probe, expect } = badge.dataset;
  const method = probe === "/mcp" ? "POST" : "GET";
  fetch(probe, { method, cache: "no-store", signal: AbortSignal.timeout(20_000) })
    .then((answer) => answer.status === Number(expect), () => false)
    .then((works) => {
      badge.textContent = works ? "Working" : "Not answering";
      badge.classList.add(works ? "success" : "error");
      if (!works) document.getElementById("verdict").textContent = "Part of Hermit is not answering.";
    });
}
