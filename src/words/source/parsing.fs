\ The line being interpreted.
: source ( -- addr u ) (source) 2@ ;

\ The same as PARSE-NAME.
: parse-word ( "name" -- addr u ) parse-name ;

\ The same as PARSE-NAME.
: name ( "name" -- addr u ) parse-name ;

\ Skip the rest of the line, which documents a word.
: \g ( "text" -- ) postpone \ ; immediate

\ The address of the line being interpreted.
: tib ( -- addr ) source drop ;

\ Internal: what #TIB gives the address of.
variable (#tib)

\ The address of a cell that holds the length of the line being interpreted.
: #tib ( -- addr ) source nip (#tib) tuck ! ;

\ The variable that holds how much EXPECT read.
variable span

\ Read a line of at most n bytes, and put its length in SPAN.
: expect ( addr n -- ) accept span ! ;

\ Accumulate the digits after addr1, and give the address of the first other character.
: convert ( ud1 addr1 -- ud2 addr2 ) char+ begin 1 >number until ;

\ Read a line of standard input, or of the file being interpreted.
: query ( -- ) refill 0= -39 and throw ;
