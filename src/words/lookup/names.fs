\ Internal: the xt of the first word. The others follow, 16 bytes apart.
0 constant (first-header)

\ Internal: how many words there can be.
0 constant (most-words)

\ Internal: what leads from twice an xt to the details of its word.
0 constant (details-offset)

\ Internal: the flag of a word whose details are there.
0 constant (present)

\ Internal: the flag of an immediate word.
0 constant (immediate)

\ Internal: the flag of a word that stands for another while interpreting or compiling.
0 constant (indirect)

\ Internal: the flag of a word in whose body TO and IS store a cell.
0 constant (holds-cell)

\ Internal: the flag of a DOES> child.
0 constant (child)

\ Internal: the address of a word's details, which are laid out as the struct of that name.
: (details) ( xt -- addr ) 2* (details-offset) + ;

\ Internal: the flags of a word, or 0 if x is something else.
: (flags) ( x -- u ) dup (first-header) - 4 ror (most-words) u< if (details) 28 + l@ else drop 0 then ;

\ Internal: whether x is a word that stands for itself.
: (direct?) ( x -- flag ) (flags) (present) (indirect) or and (present) = ;

\ The name of a word.
: name>string ( nt -- addr u ) dup (flags) if (details) dup 8 + @ swap 16 + l@ else (name>string) then ;

\ What a word does when it is interpreted.
: name>interpret ( nt -- xt ) dup (direct?) 0= if (name>interpret) then ;

\ Internal: as (COMPILATION).
: (compiles) ( nt -- xt flag ) dup (direct?) if dup (flags) (immediate) and 0<> else (compilation) then ;

\ What a word does while compiling: run xt on x.
: name>compile ( nt -- x xt ) (compiles) if ['] execute else ['] compile, then ;

\ Whether a word runs even while compiling.
: immediate? ( nt -- flag ) (compiles) nip ;

\ The previous word of the same list, or 0.
: name>link ( nt1 -- nt2 )
    dup (flags) if
        dup (details) 20 + sl@ dup 0= if nip exit then
        over + dup (details) 28 + l@ if nip exit then drop
    then (name>link) ;

\ What DOES> gave a word to run, or 0.
: >does-code ( xt1 -- xt2 ) dup (flags) (child) and if (details) @ else (>does-code) then ;

\ The same as LATESTXT.
: lastxt ( -- xt ) latestxt ;

\ The same as NAME>INTERPRET.
: name>int ( nt -- xt ) name>interpret ;

\ The same as NAME>INTERPRET.
: name?int ( nt -- xt ) name>interpret ;

\ The same as NAME>COMPILE.
: name>comp ( nt -- x xt ) name>compile ;

\ The same as >NAME.
: xt>name ( xt -- nt ) >name ;

\ The name token for an xt, and whether it has one.
: look ( xt -- nt flag ) >name dup 0<> ;

\ Print a word's name and a space.
: id. ( nt -- ) name>string type space ;

\ The same as ID.
: .id ( nt -- ) id. ;

\ The same as ID.
: .name ( nt -- ) id. ;

\ What a word does while compiling: run xt on x.
: comp' ( "name" -- x xt ) (') name>compile ;

\ Compile code that pushes what COMP' gives.
: [comp'] ( "name" -- ) comp' swap lit, lit, ; immediate compile-only

\ Compile code that does what COMP' gave.
: postpone, ( x xt -- ) dup ['] execute = if drop else swap lit, then compile, ;

\ Whether a word is marked for removal; none is.
: obsolete? ( nt -- flag ) drop false ;

\ Internal: what LAST gives the address of.
variable (last)

\ The address of a cell that holds what LATEST gives.
: last ( -- addr ) latest (last) tuck ! ;
