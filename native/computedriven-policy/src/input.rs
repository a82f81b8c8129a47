//! Standard input, for carriers that take turns to read it between possessions.

use std::fs::File;
use std::io::Read;
use std::os::unix::io::FromRawFd;

use fcb::MESSAGE_BYTES;

pub struct Input {
    file: File,
    buffer: [u8; 128 * MESSAGE_BYTES],
}

fn readable() -> bool {
    #[repr(C)]
    struct PollFd(i32, i16, i16);
    extern "C" {
        fn poll(fds: *mut PollFd, count: u64, timeout: i32) -> i32;
    }
    const POLLIN: i16 = 1;
    // SAFETY: one valid pollfd is passed.
    unsafe { poll(&mut PollFd(0, POLLIN, 0), 1, 0) > 0 }
}

impl Input {
    pub fn open() -> Self {
        Self {
            // SAFETY: nothing else in the process reads or closes descriptor 0.
            file: unsafe { File::from_raw_fd(0) },
            buffer: [0; 128 * MESSAGE_BYTES],
        }
    }

    /// The messages that have arrived. The process exits when the input closes.
    pub fn messages(&mut self, wait: bool) -> impl Iterator<Item = &[u8]> {
        let mut bytes = 0;
        if wait || readable() {
            bytes = self.file.read(&mut self.buffer).expect("input is readable");
            if bytes == 0 {
                std::process::exit(0);
            }
        }
        self.buffer[..bytes].chunks_exact(MESSAGE_BYTES)
    }
}
