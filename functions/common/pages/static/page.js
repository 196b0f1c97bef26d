// What every page gets. Pages work without it.

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const code = button.parentElement.querySelector("code");
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.classList.add("done");
      setTimeout(() => button.classList.remove("done"), 1500);
    } catch {
      // There is no clipboard on plain HTTP, so leave the text ready for Ctrl+C.
      getSelection().selectAllChildren(code);
    }
  });
}
