// Solana wallets, through Wallet Standard.

const BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
const USER_REJECTED = 4001;
const CANCELLED = /\buser (has )?(reject|cancel|denie|declin)|(rejected|cancell?ed|denied|declined) by (the )?user/i;
const EXPIRED = /blockhash not found|block height exceeded/i;

const isSolana = ({ chains }) => chains?.some((chain) => chain.startsWith("solana:"));

/** Calls `found(wallet)` once for each Solana wallet with any of `features`, however late it registers. */
export function watchWallets(features, found) {
  const seen = new Set();
  const app = Object.freeze({
    register(...wallets) {
      for (const wallet of wallets) {
        const has = (feature) => wallet.features?.[feature];
        if (!seen.has(wallet) && isSolana(wallet) && has("standard:connect") && features.some(has)) {
          seen.add(wallet);
          found(wallet);
        }
      }
      return () => {};
    },
  });
  window.addEventListener("wallet-standard:register-wallet", (event) => event.detail(app));
  window.dispatchEvent(new CustomEvent("wallet-standard:app-ready", { detail: app }));
}

/** The wallet's account with this address if it shares one, otherwise its first Solana account. */
export async function connect(wallet, address) {
  const { accounts } = await wallet.features["standard:connect"].connect();
  const usable = accounts.filter((account) => !account.chains?.length || isSolana(account));
  if (!usable.length) throw new Error(`${wallet.name} shared no Solana account. Unlock it and try again.`);
  return usable.find((account) => account.address === address) ?? usable[0];
}

/** A button with the wallet's icon. Its name and icon come from an extension, so neither is trusted as markup. */
export function walletButton(wallet, label) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "button wide" });
  if (wallet.icon?.startsWith("data:image/")) {
    button.append(Object.assign(document.createElement("img"), { src: wallet.icon, alt: "" }));
  }
  button.append(label);
  return button;
}

/** What to tell the user about an error that a wallet threw. */
export function explain(error, wallet) {
  const reason = (typeof error === "string" ? error : error?.message)?.trim() ?? "";
  // Wallets also use the code and the word "rejected" for their own refusals, which must be passed on.
  if (CANCELLED.test(reason) || (!reason && error?.code === USER_REJECTED)) {
    return `You cancelled in ${wallet.name}, so nothing was changed.`;
  }
  if (EXPIRED.test(reason)) return `The transaction expired before it was sent (${reason}). Try again.`;
  return reason || `${wallet.name} did not answer. Unlock it and try again.`;
}

export function base58(bytes) {
  let text = "";
  for (let rest = bytes.reduce((sum, byte) => sum * 256n + BigInt(byte), 0n); rest > 0n; rest /= 58n) {
    text = BASE58[Number(rest % 58n)] + text;
  }
  const firstUsed = bytes.findIndex((byte) => byte !== 0);
  return "1".repeat(firstUsed < 0 ? bytes.length : firstUsed) + text;
}
