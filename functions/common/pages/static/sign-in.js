// The sign-in, linking and sign-in link pages.

import { base58, connect, explain, walletButton, watchWallets } from "./wallet.js";

const OFF_CHAIN_HEADER = 0xff;

async function post(path, body) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, request).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (response?.ok && reply) return reply;
  throw new Error(reply?.error?.message ?? "Hermit could not be reached. Try again.");
}

// `signIn` lets the wallet check the domain itself, so it is used wherever it is offered.
async function sign(wallet, account, { message, input }) {
  const [{ signedMessage, signature }] = wallet.features["solana:signIn"]
    ? await wallet.features["solana:signIn"].signIn(input)
    : await wallet.features["solana:signMessage"].signMessage({ account, message: new TextEncoder().encode(message) });
  const proof = { message, signature: base58(Uint8Array.from(signature)) };
  const signed = Uint8Array.from(signedMessage ?? []);
  // A hardware wallet signs the message behind a header. Hermit rebuilds all of that but this one field.
  if (signed[0] === OFF_CHAIN_HEADER) return { ...proof, applicationDomain: base58(signed.subarray(17, 49)) };
  return signed.length ? { ...proof, message: new TextDecoder().decode(signed) } : proof;
}

function offerWallets(panel) {
  const { wallets: action, verb, next, csrf } = panel.dataset;
  const problem = panel.querySelector("[data-problem]");
  const progress = panel.querySelector("[data-progress]");
  const invitation = progress.textContent;

  async function prove(wallet, button) {
    problem.hidden = true;
    button.disabled = true;
    progress.textContent = `Waiting for ${wallet.name}…`;
    try {
      const account = await connect(wallet);
      const { address } = account;
      const challenge = await post(`${action}/challenge`, { address, csrf });
      await post(`${action}/verify`, { address, csrf, invite: next, ...(await sign(wallet, account, challenge)) });
      location.replace(next);
    } catch (error) {
      problem.textContent = explain(error, wallet);
      problem.hidden = false;
      button.disabled = false;
      progress.textContent = invitation;
    }
  }

  watchWallets(["solana:signIn", "solana:signMessage"], (wallet) => {
    const button = walletButton(wallet, `${verb} ${wallet.name}`);
    button.addEventListener("click", () => prove(wallet, button));
    progress.before(button);
    progress.hidden = false;
    panel.querySelector("[data-no-wallet]").hidden = true;
  });
}

// A browser may render a page before anyone has opened it, and that must not use the link up.
function submitWhenSeen(form) {
  const button = form.querySelector("button");
  form.addEventListener("submit", () => (button.disabled = true));
  const submit = () => {
    if (!button.disabled && !document.hidden && !document.prerendering) form.requestSubmit();
  };
  document.addEventListener("visibilitychange", submit);
  document.addEventListener("prerenderingchange", submit);
  submit();
}

document.querySelectorAll("[data-wallets]").forEach(offerWallets);
document.querySelectorAll("[data-submit-when-seen]").forEach(submitWhenSeen);
