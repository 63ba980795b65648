"""Why a sign-in ends without a session. The browser is given only the code, never free text."""

from handrail.protocol.errors import HandrailError

WORDS = {
    "expired": "That sign-in has expired, or was begun in another browser. Start it again.",
    "declined": "The provider did not sign you in. Try again, or ask its administrator.",
    "provider": "The provider's answer could not be used. An admin should check its settings "
    "here; the server's log has the cause.",
    "no_email": "The provider gave no verified email address. Open the link in your invitation, "
    "or verify the address with the provider.",
    "not_invited": "That account has no invitation. Ask an admin for one, or use another account.",
    "invitation": "That invitation has expired, has been used, or is to another organization. Ask "
    "for a new one.",
    "other_email": "The invitation is for another email address. Sign in with that one.",
    "has_account": "That email address has an account that this provider cannot open. Sign in "
    "the way you did before.",
    "owner": "An owner's account must not depend on the organization's own provider. Accept the "
    "invitation with a password or with Google.",
    "other_account": "That is not the account that is signed in here. Choose the same one.",
    "not_fresh": "The provider did not ask you to sign in again. Sign out there, and try again.",
}


class SignInError(HandrailError):
    """`cause` is for the log, and for the admin who sets a provider up."""

    def __init__(self, reason: str, cause: str = "") -> None:
        super().__init__(cause or WORDS[reason])
        self.reason = reason
