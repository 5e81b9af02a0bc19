"""One random key encrypts the database. Each password, and the recovery key, wrap that key."""

import base64
import json
import re
import secrets
import unicodedata
from dataclasses import asdict, dataclass, field
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from core.errors import UserError
from core.files import writing
from core.store.folder import KEYS, damaged

FORMAT = 1


@dataclass(frozen=True)
class Wrapped:
    salt: str
    sealed: str
    # RFC 9106's second recommended setting. Stored, so that a later release can raise it.
    iterations: int = 3
    lanes: int = 4
    memory_kib: int = 65536

    @classmethod
    def of(cls, key: bytes, secret: str) -> "Wrapped":
        salt, nonce = secrets.token_hex(16), secrets.token_bytes(12)
        return cls(salt, (nonce + cls(salt, "")._cipher(secret).encrypt(nonce, key, None)).hex())

    def unwrap(self, secret: str) -> bytes | None:
        sealed = bytes.fromhex(self.sealed)
        try:
            return self._cipher(secret).decrypt(sealed[:12], sealed[12:], None)
        except InvalidTag:
            return None

    def _cipher(self, secret: str) -> AESGCM:
        stretch = Argon2id(
            salt=self.salt.encode(),
            length=32,
            iterations=self.iterations,
            lanes=self.lanes,
            memory_cost=self.memory_kib,
        )
        # Keyboards differ in how they compose an accented letter.
        return AESGCM(stretch.derive(unicodedata.normalize("NFKC", secret).encode()))


@dataclass
class KeyRing:
    users: dict[str, Wrapped]
    recovery: Wrapped
    last_change: list[str] = field(default_factory=list)  # to an account, with its signature

    @classmethod
    def load(cls, folder: Path) -> "KeyRing":
        try:
            stored = json.loads((folder / KEYS).read_text("utf-8"))
            if stored["format"] > FORMAT:
                raise UserError("This clinic was made by a newer StrideRx. Update StrideRx.")
            users = {name: Wrapped(**wrapped) for name, wrapped in stored["users"].items()}
            ring = cls(users, Wrapped(**stored["recovery"]), stored.get("last_change", []))
            for each in (*users.values(), ring.recovery):
                bytes.fromhex(each.sealed)
            return ring
        except PermissionError as error:
            raise UserError(f"This computer account is not allowed to read {folder}.") from error
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise UserError(damaged(folder / KEYS)) from error

    def save(self, folder: Path) -> None:
        with writing(folder / KEYS) as file:
            file.write(json.dumps({"format": FORMAT, **asdict(self)}, indent=1).encode())

    def user_named(self, typed: str) -> str | None:
        return next(
            (name for name in self.users if name.casefold() == typed.strip().casefold()), None
        )


def new_recovery_key() -> str:
    """160 random bits, in groups that can be copied by hand."""
    return "-".join(re.findall("....", base64.b32encode(secrets.token_bytes(20)).decode()))


def recovery_secret(typed: str) -> str:
    """The key has no 0, 1 or 8, so those can only be misread letters."""
    return re.sub(r"[^A-Z2-7]", "", typed.upper().translate(str.maketrans("018", "OIB")))
