\ Prints the ten most common words of the named files. A word list serves as the hash table.
\     pathforth build examples/frequency.fs -o frequency;  ./frequency README.md

wordlist constant seen

: letter? ( c -- flag )  dup 127 >  swap 32 or 'a' 'z' 1+ within  or ;

\ The first word of a text, which is empty at its end, and what follows it.
: next-word ( addr u -- rest u2 word u3 )
    begin  dup while  over c@ letter? 0= while  1 /string  repeat then  over >r
    begin  dup while  over c@ letter? while  1 /string  repeat then  over r> tuck - ;

: counter ( addr u -- counter )
    2dup seen search-wordlist if  nip nip >body exit  then
    get-current >r  seen set-current  nextname create  r> set-current  here 0 , ;

: count-words ( addr u -- )
    begin  next-word dup while  counter 1 swap +!  repeat 2drop 2drop ;

: tally ( nt -- addr )  name>interpret >body ;

\ Of equally common words, the one that came first.
: most-common ( -- nt | 0 )
    0 [: over if  over tally @ over tally @ > if  swap  then  then  nip true ;] seen traverse-wordlist ;

: main ( -- )
    begin  next-arg dup while  slurp-file  2dup count-words  drop free throw  repeat 2drop
    10 0 do
        most-common  dup if  dup tally @  else  0  then  ?dup 0= if  drop leave  then
        7 .r space  dup name>string type cr  tally off
    loop ;
