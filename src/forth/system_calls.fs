\ Calls of the kernel. `(os) NAME` compiles the number that the system's headers give that name.

\ Internal: the number of the call being made, and its six arguments.
56 user-buffer: (call)

\ Internal: throw an interrupt that is waiting. Nothing is half done where this is called.
: (allow-interrupt) ( -- ) (busy) @ (busy) off (take-interrupt) (busy) ! ;

\ Internal: call the kernel, again if a signal that means nothing to us cuts that short.
: (kernel3) ( x1 x2 x3 number -- n )
    (call) ! (call) 24 + ! (call) 16 + ! (call) 8 + !
    begin (call) (kernel) dup (os) EINTR + 0= while drop (allow-interrupt) repeat ;

\ Internal: as (KERNEL3), with six arguments.
: (kernel6) ( x1 x2 x3 x4 x5 x6 number -- n ) >r (call) 48 + ! (call) 40 + ! (call) 32 + ! r> (kernel3) ;

\ Internal: the ior for the system's error number.
: (errno>ior) ( u -- ior ) -512 swap - 0 0 rot (failed) ; seldom

\ Internal: the ior for what the kernel gave.
: (ior) ( n -- ior ) dup 0< if negate (errno>ior) else drop 0 then ;

\ Internal: a time for the kernel, as seconds and nanoseconds; the kernel counts it down.
16 user-buffer: (timeout)

\ Internal: fill in the timeout.
: (nanoseconds) ( u -- addr ) 1000000000 u/mod (timeout) 2! (timeout) ;

\ Internal: the descriptor and the events that are waited for.
8 user-buffer: (awaited)

\ Internal: can the descriptor be read or written within some milliseconds? With -1 it waits for ever.
: (ready?) ( descriptor events ms -- flag )
    { ms } 32 lshift swap $FFFFFFFF and or (awaited) !
    (awaited) 1 ms 0< if 0 else ms 1000000 * (nanoseconds) then 0 0 0 (os) SYS_ppoll (kernel6) 0<> ;

\ Internal: what the kernel says about a file, as `struct statx`.
256 user-buffer: (status)

\ Internal: fill in the status of a name, which is looked up from a descriptor.
: (statx) ( descriptor c-string flags -- ior ) (os) STATX_BASIC_STATS (status) 0 (os) SYS_statx (kernel6) (ior) ;

\ Internal: the size in the status.
: (status-size) ( -- u ) (status) 40 + @ ;

\ Internal: the kind and the permissions in the status.
: (status-mode) ( -- u ) (status) 28 + w@ ;
