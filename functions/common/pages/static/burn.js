// Burning on the Credit page: review, sign in the wallet, then follow the claims until they are credited.
// The page is redrawn in place and never reloads itself, as a wallet may be in the middle of a prompt.

import { ask, credits, onSubmit, pause, report, request } from "./requests.js";
import { base58, connect, explain, walletButton, watchWallets } from "./wallet.js";

const SEND = "solana:signAndSendTransaction";
const WAITING = "Waiting for Solana to finalize your burn, usually under a minute. You can leave this page.";
const LIVE_PARTS = ["#figures", "#claims", "#ledger", ".sidebar .who a"];
// How long Hermit's own search for burns is followed, after the page opens or a wallet is asked to sign.
const SEARCH_MILLISECONDS = 150_000;

const { wallet: address, known: knownAtFirst } = document.getElementById("burning").dataset;
const [burn, claim, review, wallets, signing] = ["burn", "claim", "review", "wallets", "signing"].map((id) =>
  document.getElementById(id),
);
const isChecking = ({ status, reason }) => status === "pending" && !reason;
const stateOf = (one) => (isChecking(one) ? "checking" : one.status);

// Each claim's state as the page last showed it, by signature.
const shown = new Map(Object.entries(JSON.parse(knownAtFirst)));
let reviewed;
let following;
// The wallet whose prompt is open. A page cannot take a prompt back.
let prompting;

watchWallets([SEND], (wallet) => {
  document.getElementById("no-wallet").hidden = true;
  const button = walletButton(wallet, `Burn with ${wallet.name}`);
  button.addEventListener("click", () => signWith(wallet));
  wallets.append(button);
});

onSubmit(burn, async () => {
  report("");
  reviewed = await ask("/app/burns/prepare", { amount: burn.elements.amount.value.trim() });
  const facts = { ...reviewed, amount: credits(reviewed.credits) };
  for (const fact of review.querySelectorAll("[data-fact]")) fact.textContent = facts[fact.dataset.fact];
  report("", "info", signing);
  review.showModal();
});

review.addEventListener("close", () => {
  if (!prompting) return;
  report(`${prompting.name} is still asking. To stop the burn, reject it there: approving it burns the tokens.`, "warning");
});

onSubmit(claim, () => claimBurn(claim.elements.signature.value.trim()));

document.addEventListener("click", async ({ target }) => {
  const signature = target.closest("[data-dismiss]")?.dataset.dismiss;
  if (!signature) return;
  try {
    await request("/app/burns/dismiss", { signature });
    shown.delete(signature);
    await redraw();
    report("Claim dismissed.");
    claim.elements.signature.focus();
  } catch (error) {
    report(error.message, "error");
  }
});

async function signWith(wallet) {
  const agreed = reviewed;
  setDisabled(true);
  let signature;
  try {
    report(`Approve the burn in ${wallet.name}.`, "info", signing);
    signature = await sign(wallet, agreed);
  } catch (error) {
    // A wallet may report a failure after it has sent the transaction.
    follow();
    return report(explain(error, wallet), "error", review.open ? signing : undefined);
  } finally {
    prompting = null;
    setDisabled(false);
  }
  if (!signature) return;
  review.close();
  burn.reset();
  try {
    await claimBurn(signature);
  } catch {
    claim.elements.signature.value = signature;
    report("Your burn was sent, and is not lost: Hermit will find it by itself. Its signature is below.", "warning");
    follow();
  }
}

/** The signature, or nothing if the review was cancelled before the wallet was asked to sign. */
async function sign(wallet, agreed) {
  const account = await connect(wallet, address);
  if (account.address !== address) {
    throw new Error(`${wallet.name} is using another address. Switch it to ${address}: only that one's burns count.`);
  }
  // The transaction that was reviewed is good for under a minute, so a fresh one is signed.
  const fresh = await ask("/app/burns/prepare", { amount: agreed.amount });
  if (fresh.mint !== agreed.mint || fresh.baseUnits !== agreed.baseUnits) {
    throw new Error("The burn has changed since you reviewed it. Close this, and review it again.");
  }
  if (!review.open || reviewed !== agreed) return null;
  const transaction = Uint8Array.from(atob(fresh.transaction), (character) => character.charCodeAt(0));
  prompting = wallet;
  const [sent] = await wallet.features[SEND].signAndSendTransaction({ account, transaction, chain: fresh.chain });
  return base58(sent.signature);
}

function setDisabled(disabled) {
  for (const button of wallets.querySelectorAll("button")) button.disabled = disabled;
}

async function claimBurn(signature) {
  const claimed = await ask("/app/burns/claims", { signature });
  claim.reset();
  shown.set(claimed.signature, stateOf(claimed));
  if (isChecking(claimed)) report(WAITING);
  else report(`That burn has already been credited: ${credits(claimed.credits)} credits.`, "success");
  follow();
  await redraw().catch(() => {});
}

/** Polls while anything may still change. A later call takes over from an earlier one. */
async function follow() {
  const mine = Symbol();
  following = mine;
  const until = Date.now() + SEARCH_MILLISECONDS;
  for (let seconds = 1; Date.now() < until || [...shown.values()].includes("checking"); ) {
    await pause(seconds);
    if (following !== mine) return;
    seconds = Math.min(seconds * 1.3, 15);
    try {
      await showChanges((await ask("/app/burns/claims")).burns);
    } catch (error) {
      if (error.status === 401) return report(error.message, "error");
    }
  }
}

async function showChanges(claims) {
  const changed = claims.filter((one) => shown.get(one.signature) !== stateOf(one));
  if (changed.length) await redraw();
  shown.clear();
  for (const one of claims) shown.set(one.signature, stateOf(one));
  const gained = changed.filter(({ status }) => status === "credited");
  const ended = changed.find(({ reason }) => reason);
  if (gained.length) {
    const total = credits(gained.reduce((sum, one) => sum + one.credits, 0));
    const others = claims.some(isChecking) ? " Another claim is still waiting for Solana." : "";
    const subject = gained.length === 1 ? "Your burn is" : `${gained.length} of your burns are`;
    report(`${subject} credited: ${total} credits.${others}`, "success");
  } else if (ended) {
    report(ended.reason, ended.status === "rejected" ? "error" : "warning");
  }
}

async function redraw() {
  const page = new DOMParser().parseFromString(await (await request("/app/credit")).text(), "text/html");
  for (const part of LIVE_PARTS) {
    const fresh = page.querySelector(part);
    if (fresh) document.querySelector(part)?.replaceWith(fresh);
  }
}

if ([...shown.values()].includes("checking")) report(WAITING);
// The page is as good without the search, and the next visit asks again.
request("/app/burns/find", {}).catch(() => {});
follow();
