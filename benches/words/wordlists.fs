\ SEARCH-WORDLIST in a list of a thousand words, five million times; half the names are absent.

wordlist constant names
create texts 2048 8 * allot

: text ( n -- addr u ) 8 * texts + count ;
: name-all ( -- ) 2048 0 do i 37 * 0 <# #s 'w' hold #> texts i 8 * + place loop ;
: define-half ( -- ) names set-current 2048 0 do i text nextname create 2 +loop definitions ;

: main ( -- n )
    name-all define-half
    0 5000000 0 do i 2047 and text names search-wordlist if drop 1+ then loop ;

main 2500000 <> throw
