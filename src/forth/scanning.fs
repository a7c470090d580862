\ Searching and comparing text. Short strings are read 8 or 16 bytes at a time, which may reach beyond
\ their ends but never into another page. The C library's way takes over after the first few dozen bytes.

\ Internal: how far a search goes before a leaf takes over.
64 constant (short-search)

\ Internal: might u bytes from here reach into the next page?
: (near-page-end?) ( addr u -- flag ) swap 4095 and 4096 rot - > ;

\ Internal: what a leaf gave, unless that is the code of an error.
: (unless-failed) ( n -- u ) dup 0< if (throw) then ;

\ Internal: where a string has its first c; its length if it has none.
: (index-of) ( addr u1 c -- u2 )
    { addr u c } 0 begin dup u u< while
        dup (short-search) u>= if dup addr u rot /string c (scan-long) (unless-failed) + exit then
        addr over + dup 16 (near-page-end?) if c@ c = ?exit 1+
        else c (spread) swap (matches) ?dup if ctz + u umin exit then 16 + then
    repeat drop u ;

\ The rest of a string from its first c.
: scan ( addr1 u1 c -- addr2 u2 ) dup 255 u> if drop dup else third third rot (index-of) then /string ;

\ Internal: where a line ends at a LF or a CR; its length if it does not. 16 more bytes must be readable.
: (line-length) ( addr u1 -- u2 )
    { addr u } 0 begin dup u u< while
        dup (short-search) 2* u>= if dup addr u rot /string (line-length-long) + exit then
        addr over + #lf (spread) over (matches) #cr (spread) rot (matches) or
        ?dup if ctz + u umin exit then 16 +
    repeat drop u ;

\ Internal: one to seven bytes, at the high end of a cell.
: (last-bytes) ( addr u -- x )
    dup -8 * { addr u unused }
    addr 8 (near-page-end?) if addr u + 8 - @ unused rshift else addr @ then unused lshift ;

\ Internal: -1 or 1 as the bytes of x1 sort before or after those of x2, which differ.
: (cell-order) ( x1 x2 -- n ) x>< swap x>< u> 1 or ;

\ Internal: -1, 0 or 1 for two strings of the same length.
: (order) ( addr1 addr2 u -- n )
    { first second u } begin u 8 u>= while
        first @ second @ 2dup <> if (cell-order) exit then 2drop
        u (short-search) u> if first second u (order-long) (unless-failed) 1- exit then
        8 +to first  8 +to second  -8 +to u
    repeat
    u if first u (last-bytes) second u (last-bytes) 2dup <> if (cell-order) exit then 2drop then 0 ;

\ -1, 0 or 1 as the first string sorts before, with or after the second.
: compare ( addr1 u1 addr2 u2 -- n )
    { first u1 second u2 } first second u1 u2 umin (order) ?dup if exit then
    u1 u2 = if 0 else u1 u2 u< 1 or then ; zero-test: (difference)

\ Internal: zero exactly if the strings are equal.
: (difference) ( addr1 u1 addr2 u2 -- x )
    { first u1 second u } u1 u <> if true exit then
    u 1- 7 u< if first u (last-bytes) second u (last-bytes) xor else first second u (order) then ;

\ Are the strings equal?
: str= ( addr1 u1 addr2 u2 -- flag ) (difference) 0= ;

\ Internal: the string that a long search looks for.
16 user-buffer: (sought)

\ The rest of the first string from where it holds the second, or all of it and false.
: search ( addr1 u1 addr2 u2 -- addr3 u3 flag )
    { addr u part size } size 0= if addr u true exit then
    size u u> if addr u false exit then
    addr u size - 1+ begin
        2dup (short-search) umin part c@ (index-of) /string dup
    while
        over addr - (short-search) u>= if
            part size (sought) 2!  size + 1- 2dup (sought) (search-long) (unless-failed) /string
            dup if true else 2drop addr u false then exit
        then
        over part size (order) 0= if size + 1- true exit then
        1 /string
    repeat 2drop addr u false ;

\ As COMPARE, ignoring the case of ASCII letters.
: capscompare ( addr1 u1 addr2 u2 -- n )
    { first u1 second u2 } u1 u2 umin 0 ?do
        first i + c@ second i + c@ 2dup <> if
            toupper swap toupper 2dup <> if > 1 or unloop exit then
        then 2drop
    loop u1 u2 = if 0 else u1 u2 u< 1 or then ;

\ As SEARCH, ignoring the case of ASCII letters.
: capssearch ( addr1 u1 addr2 u2 -- addr3 u3 flag )
    { addr u part size } addr u begin dup size u>= while
        over size part size capscompare 0= if true exit then 1 /string
    repeat 2drop addr u false ;
