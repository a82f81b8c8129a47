"""The errors that FCB explains to its user. Anything else is a bug in FCB."""


class FcbError(Exception):
    """The message says what is wrong and what to do about it."""


class InputError(FcbError):
    """A workload, plan, manifest or option is wrong."""


class HostError(FcbError):
    """The host lacks something that the run needs. No row is to blame."""


class ReceiptError(FcbError):
    """A receipt cannot be read or written."""


class RefusedError(FcbError):
    """A campaign may not start or go on."""


class RowUnavailableError(FcbError):
    """The row's toolchain is not installed, or the row cannot hold the workload."""


class BuildError(FcbError):
    """The row's toolchain is installed, and its build failed."""


class ProtocolError(FcbError):
    """A row said or wrote something that the protocol forbids."""


class RowFaultError(FcbError):
    """A row crashed, hung or broke the protocol."""
