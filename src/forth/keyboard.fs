\ Single keys: at once and unechoed from a terminal, and plain bytes from anything else.

\ Internal: read ahead without waiting for the end of a line.
: (read-keys) ( -- ) (raw-terminal) drop (stdin) (read-ahead) (unless-unreadable) ; seldom

\ Read one byte of standard input.
: key ( -- c ) (stdin) (exhausted?) if (read-keys) (stdin) (exhausted?) -39 and throw then (stdin) (take) ;

\ Internal: the next byte if it comes within some milliseconds, or else -1.
: (peek) ( ms -- c )
    (stdin) (exhausted?) if
        (flush-output) (raw-terminal) drop 0 (os) POLLIN third (ready?) if (read-keys) then
    then drop (stdin) (ahead) if c@ else drop -1 then ;

\ Can KEY give a byte without waiting?
: key? ( -- flag ) 0 (peek) 0>= ;

\ Can EKEY give an event without waiting?
: ekey? ( -- flag ) key? ;

\ Internal: how many bytes of the next character have not been read ahead.
: (lacking) ( -- n ) (stdin) (ahead) swap c@ (lead-size) swap - ;

\ Can XKEY give a whole character without waiting?
: xkey? ( -- flag )
    key? 0= if false exit then
    (lacking) 0> if 0 (os) POLLIN 0 (ready?) if
        (stdin) stream.got (lacking) (stdin) (receive) (unless-unreadable)
    then then (lacking) 0<= ;

\ Internal: take the next byte if it lies in a range, or else give -1. An Escape that nothing follows soon is that key.
: (key-within) ( low high -- c ) 50 (peek) -rot 1+ within if key else -1 then ;

\ Internal: read the rest of a character. A byte that starts none stands for itself.
: (read-character) ( c -- xc )
    dup (lead-size) 1 = ?exit
    dup (lead) 0 do $80 $BF (key-within) dup 0< if 2drop unloop exit then (continue) loop nip ;

\ Internal: read a number of an escape sequence, which is 1 if it is left out.
: (read-parameter) ( -- u ) 0 8 0 do '0' '9' (key-within) dup 0< if drop leave then '0' - swap 10 * + loop 1 max ;

\ Internal: the key for a sequence that ends in a tilde, or zero.
: (numbered-key) ( u -- x )
    dup 11 16 within if 11 - k-f1 + exit then
    dup 17 22 within if 12 - k-f1 + exit then
    dup 23 25 within if 13 - k-f1 + exit then
    case 1 of k-home endof 7 of k-home endof 4 of k-end endof 8 of k-end endof
        2 of k-insert endof 3 of k-delete endof 5 of k-prior endof 6 of k-next endof 0 swap endcase ;

\ Internal: the key for a sequence with this number and this last byte, or zero.
: (special-key) ( u c -- x )
    dup '~' = if drop (numbered-key) exit then nip
    dup 'P' 'T' within if 'P' - k-f1 + exit then
    case 'D' of k-left endof 'C' of k-right endof 'A' of k-up endof 'B' of k-down endof
        'H' of k-home endof 'F' of k-end endof 0 swap endcase ;

\ Internal: read what follows an Escape: `[` or `O`, numbers with `;` between them, and a last byte. Zero is no key.
: (read-sequence) ( -- x )
    '[' '[' (key-within) 0< if 'O' 'O' (key-within) 0< if 0 exit then then
    \ The Linux console sends `[[A` to `[[E` for F1 to F5.
    '[' '[' (key-within) 0>= if 'A' 'E' (key-within) dup 0< if drop 0 else 'A' - k-f1 + then exit then
    (read-parameter) ';' ';' (key-within) 0< if 1 else (read-parameter) then { number modifiers }
    16 0 do '0' ';' (key-within) 0< ?leave loop
    \ Terminals number Shift, Alt and Ctrl in the order of the masks.
    number '@' '~' (key-within) (special-key) dup if modifiers 1- 7 and k-shift-mask * or then ;

\ Read a character, or the code of a special key such as K-LEFT.
: ekey ( -- x ) key dup #esc = if (read-sequence) ?dup if nip then else (read-character) then ;

\ Is the keyboard event a character of one byte?
: ekey>char ( x -- x false | char true ) dup 128 u< ;

\ Is the keyboard event a character?
: ekey>xchar ( x -- x false | xchar true ) dup k-left u< ;

\ Is the keyboard event a special key?
: ekey>fkey ( x -- x false | u true ) ekey>xchar 0= ;

\ What EKEY gives for the left arrow.
$80000000 constant k-left

\ What EKEY gives for the right arrow.
$80000001 constant k-right

\ What EKEY gives for the up arrow.
$80000002 constant k-up

\ What EKEY gives for the down arrow.
$80000003 constant k-down

\ What EKEY gives for Home.
$80000004 constant k-home

\ What EKEY gives for End.
$80000005 constant k-end

\ What EKEY gives for Page Up.
$80000006 constant k-prior

\ What EKEY gives for Page Down.
$80000007 constant k-next

\ What EKEY gives for Insert.
$80000008 constant k-insert

\ What EKEY gives for Delete.
$80000009 constant k-delete

\ What EKEY gives for F1.
$8000000B constant k-f1

\ What EKEY gives for F2.
$8000000C constant k-f2

\ What EKEY gives for F3.
$8000000D constant k-f3

\ What EKEY gives for F4.
$8000000E constant k-f4

\ What EKEY gives for F5.
$8000000F constant k-f5

\ What EKEY gives for F6.
$80000010 constant k-f6

\ What EKEY gives for F7.
$80000011 constant k-f7

\ What EKEY gives for F8.
$80000012 constant k-f8

\ What EKEY gives for F9.
$80000013 constant k-f9

\ What EKEY gives for F10.
$80000014 constant k-f10

\ What EKEY gives for F11.
$80000015 constant k-f11

\ What EKEY gives for F12.
$80000016 constant k-f12

\ The same as K-F1.
$8000000B constant k1

\ The same as K-F2.
$8000000C constant k2

\ The same as K-F3.
$8000000D constant k3

\ The same as K-F4.
$8000000E constant k4

\ The same as K-F5.
$8000000F constant k5

\ The same as K-F6.
$80000010 constant k6

\ The same as K-F7.
$80000011 constant k7

\ The same as K-F8.
$80000012 constant k8

\ The same as K-F9.
$80000013 constant k9

\ The same as K-F10.
$80000014 constant k10

\ The same as K-F11.
$80000015 constant k11

\ The same as K-F12.
$80000016 constant k12

\ The bit that EKEY adds to a special key while Shift is held.
$10000000 constant k-shift-mask

\ The bit that EKEY adds to a special key while Alt is held.
$20000000 constant k-alt-mask

\ The bit that EKEY adds to a special key while Ctrl is held.
$40000000 constant k-ctrl-mask
