"""The words that tell a secret from talk about secrets."""


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# `github_token` is a credential, whatever its value looks like; a bare `token` or `key` may be anything.
CREDENTIAL_QUALIFIERS = _words("""
    access account admin anthropic api app application auth aws bearer bot client consumer deploy encrypt
    encryption gh github gitlab hmac jwt licence license master npm oauth openai personal priv private
    refresh secret security service session shared sign signing slack stripe subscription webhook
""")

# Keys and tokens that are not credentials: `cache_key`, `public key`, `eos_token`.
HARMLESS_QUALIFIERS = _words("""
    bos cache cancel cancellation cls color colour composite continuation dedup dedupe design eos erc
    expired feature flag foreign gpg hash host hot i18n idempotency index invalid issue jira kms lookup map
    mask max min missing next num object pad page pagination partition pgp primary project pub public
    publishable range routing row s sep shard site sort special spl start stop storage total translation
    unique unk
""")

# A name that goes on like this is about the secret, not the secret: `PASSWORD_FILE`, `token_ttl`.
ATTRIBUTES = _words("""
    account addr address age alg algo algorithm alias arn attempts budget bytes changed checksum cmd column
    command commit contract cost count created date days decimals digest dir domain enabled encoding
    endpoint env error expiration expires expiry field file filename fingerprint fix format hash hasher
    header hint host id identifier ids input issuer label len length lifetime limit location manager max
    message method min mint minutes mode model name names param path pattern policy port prefix program
    prompt provider ref regex region required reset rotation rounds scheme scope scopes seconds sha size
    source stdin store strength suffix time timeout ttl type uri url usage user username uuid var version
""")

# A value made only of these stands in for a secret: `secret-value`, `user_password`, `CHANGE_ME`.
STAND_INS = _words("""
    a access actual an api apikey app auth bar baz bearer change changeme client credential credentials
    current database db dummy empty example fake fill foo goes here hidden id in insert jwt key masked me
    name new not old pass passphrase passwd password paste pat placeholder pw pwd real redacted refresh
    removed replace replaceme sample secret some string tbd test testing the this todo token user username
    val value
""")

LITERALS = _words("""
    any auto basic bool boolean bytes default disabled enabled false include inherit int integer na nil no
    none null number object off omit on optional read required secretstr str text true undefined unknown
    unset varchar write yes
""")

FUNCTION_WORDS = _words("""
    a about above after again all also always an and another any anything are as ask at be because been
    before being below between both but by can cannot could do does each either else elsewhere every for
    from get has have here how however i if in inside instead into is it its just least less like may might
    more most much must my neither never no nor not nothing now of often on once one only or other our out
    outside over per same see shall should since so some something somewhere still such than that the their
    them then there therefore these they this those through to too twice under unless until up us use uses
    very via was we were what whatever when where whether which while who will with within without would yet
    you your yours
""")

# What people say of a password, as opposed to what one is: "the password is wrong".
DESCRIPTIONS = _words("""
    absent adequate alike alphanumeric ambiguous ascii available bad bcrypt binary bitwarden blank bogus
    broken built case ciphertext clear cleartext common complex compliant compulsory confidential constant
    correct critical custom dashlane deliberate different difficult distinct done doppler due dynamic easy
    enough entropy essential explicit external fine forgotten form found free garbage given global gone good
    hard held identical immutable implicit important inadequate incorrect infisical insecure insensitive
    internal invalid irrelevant junk keepass keeper kept keychain keyring keyvault known lastpass left legacy
    local long longer lost lowercase made mandatory metadata moot necessary numeric obsolete ok okay old
    one-time opaque overkill part passbolt personal plain plaintext present private public put random ready
    redundant relevant remote reset right robust safe scrypt secure sensitive sent separate set short
    short-term shorter shown similar simple sops ssm stable stale standard static strict strong stronger
    subject sufficient taken temporary throwaway unicode unique unknown unnecessary unsafe unused uppercase
    useless valid vault vaultwarden verbatim weak weaker wide written wrong
""")

# The subject matter of password rules and help texts: "minimum twelve characters long".
PASSWORD_TALK = _words("""
    argument characters chars digit digits field flag hash length letters login maximum minimum option
    options parameter password passwords policy prompt requires symbols user users value variable
""")

# Whose `pass` is a password. Otherwise tests pass and compilers make passes.
ACCOUNTS = _words(
    "admin database db ftp key mail mysql postgres redis require root smtp ssh store user vpn wifi"
)

# A compiler's or a renderer's `pass` never is.
STAGES = _words("compiler depth first llvm optimization render second shader shadow single third two")

# Stems, since these languages inflect the word and join it to others.
FOREIGN_PASSWORDS = _words("""
    passwort passwört kennwort wachtwoord mdp contraseña contrasena contrasenya senha palavra-passe hasło
    hasła hasłem haslo heslo hesla lozink geslo lösenord passord adgangskode kodeord salasan parool slaptažod
    jelszó jelszav parola şifre sifre парол лозинк κωδικ گذرواژه סיסמ पासवर्ड পাসওয়ার্ড รหัสผ่าน nenosiri
    密码 密碼 口令 パスワード 暗証番号 비밀번호 비번 암호 패스워드
""") | {
    *("mot de passe", "mật khẩu", "kata sandi", "kata laluan", "clave de acceso", "clave del wifi"),
    *("كلمة المرور", "كلمة مرور", "كلمة السر", "رمز عبور"),
}

# A value that ends like this names a piece of software: `Oauth2Client`, `Prod2027Database`.
NAME_ENDINGS = _words("""
    adapter api auth backend bucket client cluster config context controller credentials database encoder
    error exception factory field filter form handler hash hasher helper id input instruct key manager model
    module options page policy profile provider request response role schema server service spec store
    strategy table test tests type util utils validator view
""")
