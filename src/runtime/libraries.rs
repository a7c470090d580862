//! Shared libraries.

use std::ffi::{CStr, CString, c_void};

/// A loaded library. It is never unloaded, since Forth may hold its addresses anywhere.
#[derive(Clone, Copy, PartialEq)]
pub struct Library(*mut c_void);

impl Library {
    /// On failure, gives the loader's explanation.
    pub fn open(name: &[u8]) -> Result<Library, String> {
        let name = CString::new(name).map_err(|error| error.to_string())?;
        // SAFETY: the name is a C string. The library's initialisers are trusted as the Forth program is.
        let handle = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_NOW) };
        if handle.is_null() {
            // SAFETY: after a failure `dlerror` gives a C string that lasts until this thread's next call.
            return Err(unsafe { CStr::from_ptr(libc::dlerror()) }.to_string_lossy().into());
        }
        Ok(Library(handle))
    }

    /// The symbol as the newest library that defines it has it, or else the C library, or else a
    /// library that one of them needs.
    pub fn find_among(oldest_first: &[Library], symbol: &str) -> Option<usize> {
        let symbol = CString::new(symbol).ok()?;
        let mut in_dependency = None;
        for library in oldest_first.iter().rev() {
            match library.find(&symbol) {
                Some(address) if library.holds(address) => return Some(address),
                found => in_dependency = in_dependency.or(found),
            }
        }
        Library(libc::RTLD_DEFAULT).find(&symbol).or(in_dependency)
    }

    /// Looks in the libraries that this one needs too.
    fn find(self, symbol: &CStr) -> Option<usize> {
        // SAFETY: the handle is never closed, and the name is a C string.
        Some(unsafe { libc::dlsym(self.0, symbol.as_ptr()) } as usize).filter(|&address| address != 0)
    }

    /// An address that no library holds is that of a thread's variable, whose owner cannot be told.
    fn holds(self, address: usize) -> bool {
        /// From <dlfcn.h>.
        const RTLD_DL_LINKMAP: libc::c_int = 2;
        let (mut own, mut holder) = (std::ptr::null_mut::<c_void>(), std::ptr::null_mut());
        // SAFETY: with these requests each call writes one pointer to a link map, and `dladdr1` the info.
        unsafe {
            let mut info = std::mem::zeroed();
            libc::dlinfo(self.0, libc::RTLD_DI_LINKMAP, (&raw mut own).cast());
            libc::dladdr1(address as *const _, &mut info, &mut holder, RTLD_DL_LINKMAP) == 0 || holder == own
        }
    }
}
