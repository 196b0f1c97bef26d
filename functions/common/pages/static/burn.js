// Burning on the Credit page: review, sign in the wallet, then follow the claim until it is credited.

import { ask, credits, onSubmit, pause, report } from "./requests.js";
import { base58, connect, explain, walletButton, watchWallets } from "./wallet.js";

const SEND = "solana:signAndSendTransaction";
const address = document.getElementById("burning").dataset.wallet;
const [burn, claim, review, wallets, signing] = ["burn", "claim", "review", "wallets", "signing"].map((id) =>
  document.getElementById(id),
);
let reviewed;

// A signature is kept here from signing until the server has it, in case the page closes in between.
const UNCLAIMED = `unclaimed-burn:${address}`;

function withStorage(action) {
  try {
    return action(localStorage);
  } catch {
    return null; // Storage can be switched off. The signature is also on the page and in the wallet.
  }
}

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

onSubmit(claim, () => claimBurn(claim.elements.signature.value.trim()));

async function signWith(wallet) {
  const agreed = reviewed;
  setDisabled(true);
  let signature;
  try {
    report(`Approve the burn in ${wallet.name}.`, "info", signing);
    signature = await sign(wallet, agreed);
  } catch (error) {
    return report(explain(error, wallet), "error", signing);
  } finally {
    setDisabled(false);
  }
  if (!signature) return;
  withStorage((storage) => storage.setItem(UNCLAIMED, signature));
  review.close();
  burn.reset();
  await claimSigned(signature);
}

/** The signature, or nothing if the review was cancelled before the wallet was asked to sign. */
async function sign(wallet, agreed) {
  const account = await connect(wallet, address);
  if (account.address !== address) {
    throw new Error(`${wallet.name} is using another address. Switch it to ${address}: only that one's burns count.`);
  }
  // The transaction that was reviewed is good for about a minute, so a fresh one is signed.
  const fresh = await ask("/app/burns/prepare", { amount: agreed.amount });
  if (fresh.mint !== agreed.mint || fresh.baseUnits !== agreed.baseUnits) {
    throw new Error("The burn has changed since you reviewed it. Cancel, and review it again.");
  }
  if (!review.open || reviewed !== agreed) return null;
  const transaction = Uint8Array.from(atob(fresh.transaction), (character) => character.charCodeAt(0));
  const [sent] = await wallet.features[SEND].signAndSendTransaction({ account, transaction, chain: fresh.chain });
  return base58(sent.signature);
}

function setDisabled(disabled) {
  for (const button of wallets.querySelectorAll("button")) button.disabled = disabled;
}

async function claimSigned(signature) {
  claim.elements.signature.value = signature;
  try {
    await claimBurn(signature);
  } catch (error) {
    report(`Your burn was sent, and is not lost. ${error.message} Its signature is below: choose Claim.`, "warning");
  }
}

async function claimBurn(signature) {
  const claimed = await ask("/app/burns/claims", { signature });
  withStorage((storage) => storage.getItem(UNCLAIMED) === claimed.signature && storage.removeItem(UNCLAIMED));
  if (claimed.status === "credited") {
    return report(`That burn has already been credited: ${credits(claimed.credits)} credits.`, "success");
  }
  await follow(claimed.signature);
}

async function follow(signature) {
  report("Waiting for Solana to finalize your burn, usually under a minute. You can leave this page.");
  for (let seconds = 1; ; seconds = Math.min(seconds * 1.3, 10)) {
    await pause(seconds);
    const { status, reason } = await ask(`/app/burns/claims/${signature}`);
    if (status === "credited") return location.replace("/app/credit?done=credited");
    if (reason) return report(reason, status === "rejected" ? "error" : "warning");
  }
}

const interrupted = withStorage((storage) => storage.getItem(UNCLAIMED));
const pending = document.querySelector("[data-pending]")?.dataset.pending;
if (interrupted) claimSigned(interrupted);
else if (pending) follow(pending).catch((error) => report(error.message, "error"));
