\ A string without the spaces at its end.
: -trailing ( addr u1 -- addr u2 ) begin dup while 2dup + 1- c@ bl = while 1- repeat then ;

\ The rest of a string after any c at its start.
: skip ( addr1 u1 c -- addr2 u2 ) >r begin dup while over c@ r@ = while 1 /string repeat then rdrop ;

\ A string up to and with its last c.
: scan-back ( addr u1 c -- addr u2 ) >r begin dup while 2dup + 1- c@ r@ <> while 1- repeat then rdrop ;

\ Step n bytes into a string, but not past its end.
: safe/string ( addr1 u1 n -- addr2 u2 ) 0 max over umin /string ;

\ Does the first string sort before the second?
: str< ( addr1 u1 addr2 u2 -- flag ) compare 0< ;

\ Does the first string start with the second?
: string-prefix? ( addr1 u1 addr2 u2 -- flag ) 2>r r@ umin 2r> str= ;

\ As STRING-PREFIX?, ignoring the case of ASCII letters.
: capsstring-prefix? ( addr1 u1 addr2 u2 -- flag ) 2>r r@ umin 2r> capscompare 0= ;

\ Does the first string end with the second?
: string-suffix? ( addr1 u1 addr2 u2 -- flag ) 2>r dup r@ - safe/string 2r> str= ;

\ The upper-case form of an ASCII letter; anything else stays.
: toupper ( c1 -- c2 ) dup 'a' - 26 u< 32 and - ;

\ Store a string as a counted string.
: place ( addr1 u addr2 -- ) 2dup 2>r 1+ swap move 2r> c! ;

\ Append a string to a counted string.
: +place ( addr1 u addr2 -- ) 2dup 2>r count + swap move 2r> c+! ;

\ Append a counted string to data space.
: string, ( addr u -- ) dup 255 u> -18 and throw here over 1+ allot place ;

\ Append the text up to the next quotation mark to data space as a counted string, and align.
: ," ( "text" -- ) '"' parse string, align ;

\ Append the second string to the first, which is on the heap and may move.
: append ( addr1 u1 addr2 u2 -- addr u ) 2>r r@ extend-mem rot 2r> rot swap move ;

\ The two strings joined, on the heap.
: s+ ( addr1 u1 addr2 u2 -- addr u )
    { first u1 second u2 } u1 u2 + allocate throw { joined }
    first joined u1 move  second joined u1 + u2 move  joined u1 u2 + ;

\ Put the first string at the start of the second, whose end is lost.
: insert ( addr1 u1 addr2 u2 -- )
    rot over min >r r@ - over dup r@ + rot move r> move ;

\ Remove the first u2 bytes of a buffer, and fill its end with spaces.
: delete ( addr u1 u2 -- ) over min >r r@ - 2dup over r@ + -rot move + r> blank ;

\ The parts of a string before and after its first c.
: $split ( addr u c -- addr u1 addr2 u2 ) >r 2dup r> scan tuck 2>r - 2r> 1 safe/string ;

\ Define a variable for a string on the heap, which starts empty.
: $variable ( "name" -- ) variable ;

\ The length of the string in a variable, which holds zero or the address of a length and the bytes.
: $@len ( $addr -- u ) @ dup if @ then ;

\ The string in a variable.
: $@ ( $addr -- addr u ) @ dup if dup cell+ swap @ else 0 then ;

\ Internal: the size of the block for a string of u1 bytes. It doubles, so that most changes keep it.
: ($size) ( u1 -- u2 ) dup 62 rshift if -59 throw then 7 + 31 or log2 2 swap lshift ;

\ Change the length of the string in a variable.
: $!len ( u $addr -- )
    (heap-wiping) @ if 2dup $@ rot safe/string erase then
    dup @ dup if @ ($size) then third ($size) <> if dup @ third ($size) resize throw over ! then @ ! ;

\ Make the string in a variable u bytes longer, and give where those start.
: $+!len ( u $addr -- addr ) dup >r $@len tuck + r@ $!len r> @ cell+ + ;

\ Free the string in a variable.
: $free ( $addr -- ) 0 swap !@ free throw ;

\ The same as $FREE.
: $off ( $addr -- ) $free ;

\ Put an empty string in a variable, whatever that holds.
: $init ( $addr -- ) dup off 0 swap $!len ;

\ Put a copy of a string in a variable.
: $! ( addr u $addr -- )
    >r r@ @ if r@ @ @ ($size) over ($size) = if tuck r@ @ cell+ swap move r> $!len exit then then
    dup ($size) allocate throw dup >r 2dup ! cell+ swap move r> r> !@ free throw ;

\ Append a string, which may be a part of that one, to the string in a variable.
: $+! ( addr u $addr -- )
    >r over r@ @ - r@ $@len cell+ u< if save-mem 2dup r> recurse drop free throw exit then
    dup r> $+!len swap move ;

\ Append a byte to the string in a variable.
: c$+! ( c $addr -- ) 1 swap $+!len c! ;

\ Insert a string at an offset in the string in a variable.
: $ins ( addr u $addr offset -- ) >r 2dup $+!len drop $@ r> safe/string insert ;

\ Overwrite the string in a variable from an offset on; it grows if it has to.
: $over ( addr u $addr offset -- ) >r over r@ + over $@len max over $!len @ cell+ r> + swap move ;

\ Remove u bytes at an offset from the string in a variable.
: $del ( $addr offset u -- )
    >r over $@ rot safe/string dup r> min dup >r delete dup $@len r> - swap $!len ;

\ Print the string in a variable.
: $. ( $addr -- ) $@ type ;

\ Run xt on each part of the string in a variable, as c divides it.
: $iter ( ... $addr c xt -- ... )
    {: separator xt :} $@ begin dup while separator $split 2>r xt execute 2r> repeat 2drop ;

\ Define a variable for an array of strings, which starts empty.
: $[]variable ( "name" -- ) variable ;

\ The number of strings in an array.
: $[]# ( $[]addr -- u ) $@len cell/ ;

\ The variable of string u in an array, which grows if it has to.
: $[] ( u $[]addr -- $addr )
    2dup $[]# - 1+ dup 0> if cells 2dup swap $+!len swap erase else drop then @ cell+ swap th ;

\ String u of an array; empty beyond its end.
: $[]@ ( u $[]addr -- addr u2 ) 2dup $[]# u< if $[] $@ else 2drop 0 0 then ;

\ Store string u of an array.
: $[]! ( addr u1 u $[]addr -- ) $[] $! ;

\ Append to string u of an array.
: $[]+! ( addr u1 u $[]addr -- ) $[] $+! ;

\ Add a string at the end of an array.
: $+[]! ( addr u $[]addr -- ) dup $[]# swap $[]! ;

\ Run xt on each string of an array.
: $[]map ( ... $[]addr xt -- ... ) {: array xt :} array $[]# 0 ?do i array $[]@ xt execute loop ;

\ Print each string of an array on a line.
: $[]. ( $[]addr -- ) dup $[]# 0 ?do i over $[]@ type cr loop drop ;

\ Free an array and its strings.
: $[]free ( $[]addr -- ) dup $@ bounds ?do i $free cell +loop $free ;

\ Push a cell on the stack that a string variable holds.
: >stack ( x $addr -- ) cell swap $+!len ! ;

\ Pop a cell from the stack that a string variable holds; zero if it is empty.
: stack> ( $addr -- x ) dup $@ dup if cell- tuck + @ -rot swap $!len else nip nip then ;

\ Step past the first character of a string.
: +string ( addr1 u1 -- addr2 u2 ) 1 /string ;

\ The number of cells on the stack that a string variable holds.
: stack# ( $addr -- u ) $[]# ;
