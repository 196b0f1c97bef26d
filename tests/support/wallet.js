// The page's side of the test wallet. Like an extension, it keeps its key elsewhere: in wallet.py.

// biome-ignore lint/correctness/noUnusedVariables: wallet.py appends the call.
function installWallet({ name, address, publicKey, features, late, signer }) {
  const chains = ["solana:mainnet"];
  const account = { address, publicKey: Uint8Array.from(publicKey), chains, features };

  async function sign(kind, bytes) {
    // A test keeps the prompt open by setting this to a function that waits.
    await window.walletPrompt?.();
    const { error, code, signature, signed = [] } = await window[signer](kind, [...bytes]);
    if (error) throw Object.assign(new Error(error), { code });
    return { signature: Uint8Array.from(signature), signedMessage: Uint8Array.from(signed) };
  }

  // Composed here, from the standard, so that the server's text is checked against another's.
  function compose(input) {
    const labels = {
      uri: "URI",
      version: "Version",
      chainId: "Chain ID",
      nonce: "Nonce",
      issuedAt: "Issued At",
      expirationTime: "Expiration Time",
    };
    if (input.domain !== location.host) throw new Error("The domain is not this page's.");
    if (!/^[A-Za-z0-9]{8,}$/.test(input.nonce)) throw new Error("The nonce is malformed.");
    const fields = Object.entries(labels).filter(([key]) => input[key]).map(([key, label]) => `${label}: ${input[key]}`);
    const opening = `${input.domain} wants you to sign in with your Solana account:\n${address}`;
    return new TextEncoder().encode([opening, input.statement, fields.join("\n")].filter(Boolean).join("\n\n"));
  }

  const each = (answer) => (...inputs) => Promise.all(inputs.map(answer));
  const signed = async (message) => ({ account, ...(await sign("message", message)) });
  const offered = {
    "solana:signIn": { signIn: each((input) => signed(compose(input))) },
    "solana:signMessage": { signMessage: each(({ message }) => signed(message)) },
    "solana:signAndSendTransaction": {
      supportedTransactionVersions: ["legacy", 0],
      signAndSendTransaction: each(async ({ transaction, chain }) => {
        if (!chain?.startsWith("solana:")) throw new Error("No chain was named.");
        return { signature: (await sign("transaction", transaction)).signature };
      }),
    },
  };
  const icon = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8"><circle cx="4" cy="4" r="4" fill="#87c"/></svg>';
  const wallet = {
    version: "1.0.0",
    name,
    icon: `data:image/svg+xml;base64,${btoa(icon)}`,
    chains,
    accounts: [],
    features: {
      "standard:connect": { version: "1.0.0", connect },
      ...Object.fromEntries(features.map((feature) => [feature, { version: "1.0.0", ...offered[feature] }])),
    },
  };

  async function connect() {
    wallet.accounts = [account];
    return { accounts: wallet.accounts };
  }

  function announce() {
    const introduce = ({ register }) => register(wallet);
    window.dispatchEvent(new CustomEvent("wallet-standard:register-wallet", { detail: introduce }));
    window.addEventListener("wallet-standard:app-ready", (event) => introduce(event.detail));
  }

  if (late) window.addEventListener("load", () => setTimeout(announce, 100));
  else announce();
}
