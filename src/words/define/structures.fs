\ Round addr1 up to a multiple of n, which is a power of two.
: naligned ( addr1 n -- addr2 ) tuck + 1- swap negate and ;

\ The same as NALIGNED.
: nalign ( addr1 n -- addr2 ) naligned ;

\ Internal: define a field that is aligned to its size.
: (field) ( n1 size "name" -- n2 ) tuck naligned swap +field ;

\ Start a structure whose first n bytes are those of another.
: extend-structure ( n "name" -- struct-sys n ) begin-structure rot + ;

\ Define a field for a byte.
: cfield: ( n1 "name" -- n2 ) 1 +field ;

\ Define an aligned field for 16 bits.
: wfield: ( n1 "name" -- n2 ) 2 (field) ;

\ Define an aligned field for 32 bits.
: lfield: ( n1 "name" -- n2 ) 4 (field) ;

\ Define an aligned field for 64 bits.
: xfield: ( n1 "name" -- n2 ) 8 (field) ;

\ Define an aligned field for a cell.
: field: ( n1 "name" -- n2 ) 8 (field) ;

\ Define an aligned field for two cells.
: 2field: ( n1 "name" -- n2 ) aligned 16 +field ;

\ Define an aligned field for a float.
: ffield: ( n1 "name" -- n2 ) 8 (field) ;

\ Define an aligned field for a single-precision float.
: sffield: ( n1 "name" -- n2 ) 4 (field) ;

\ Define an aligned field for a double-precision float.
: dffield: ( n1 "name" -- n2 ) 8 (field) ;

\ Start a layout in Gforth's style.
: struct ( -- align size ) 1 0 ;

\ Add an aligned member to a layout, and define a word that adds its offset.
: field ( align1 offset1 align size "name" -- align2 offset2 )
    >r tuck naligned r> +field -rot max swap ;

\ Define a word that gives the finished layout.
: end-struct ( align size "name" -- ) over naligned 2constant ;

\ The layout of a cell.
: cell% ( -- align size ) 8 8 ;

\ The layout of a character.
: char% ( -- align size ) 1 1 ;

\ The layout of two cells.
: double% ( -- align size ) 8 16 ;

\ The layout of a float.
: float% ( -- align size ) 8 8 ;

\ The layout of a double-precision float.
: dfloat% ( -- align size ) 8 8 ;

\ The layout of a single-precision float.
: sfloat% ( -- align size ) 4 4 ;

\ The size of a layout.
: %size ( align size -- size ) nip ;

\ The alignment of a layout.
: %alignment ( align size -- align ) drop ;

\ Align HERE for a layout.
: %align ( align size -- ) drop here swap naligned here - allot ;

\ Reserve aligned data space for a layout.
: %allot ( align size -- addr ) 2dup %align nip here swap allot ;

\ ALLOCATE room for a layout.
: %allocate ( align size -- addr ior ) nip allocate ;

\ ALLOCATE room for a layout, and throw if that fails.
: %alloc ( align size -- addr ) %allocate throw ;
