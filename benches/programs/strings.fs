\ Splits a text into words, and counts them in a hash table, byte by byte.

300000 constant text-size
create text text-size allot
4096 constant buckets
create counts buckets cells allot

: compose ( -- )
    12345 text text-size bounds do
        1103515245 * 12345 + $7FFFFFFF and
        dup 16 rshift 31 mod dup 26 < if over 256 and if [char] a else [char] A then + else drop bl then i c!
    loop drop ;

: lower ( char -- char2 ) dup [char] A [char] Z 1+ within if 32 + then ;
: skip-blanks ( addr u -- addr2 u2 ) begin dup while over c@ bl = while 1 /string repeat then ;
: find-blank ( addr u -- addr2 u2 ) begin dup while over c@ bl <> while 1 /string repeat then ;
: next-word ( addr u -- rest-addr rest-u word-addr word-u ) skip-blanks 2dup find-blank 2swap 2 pick - ;
: text-hash ( addr u -- u2 ) 5381 -rot bounds ?do 33 * i c@ lower xor loop ;
: tally ( addr u -- ) text-hash buckets mod cells counts + 1 swap +! ;
: tally-all ( -- ) text text-size begin next-word dup while tally repeat 2drop 2drop ;

: main ( -- n )
    compose counts buckets cells erase 100 0 do tally-all loop
    0 buckets 0 do counts i cells + @ i * + loop ;

main 8188828400 <> throw
