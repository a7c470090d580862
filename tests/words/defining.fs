\ FORWARD.
forward odd?  forward never
: even? dup if 1- odd? else drop true then ;
t{ 1 ' even? catch nip  ' .unresolved >string-execute "never odd? " str= -> -21 true }t
: odd? dup if 1- even? else drop false then ;
t{ 3000 even? 3001 even?  ' .unresolved >string-execute "never " str= -> true false true }t
: odd? 5 ;
t{ 2 even? -> true }t

\ Fields that are read like values.
0 cvalue: kind  value: size  scvalue: tiny  swvalue: short  wvalue: wide  slvalue: medium  lvalue: long
2value: pair  sfvalue: rough  fvalue: weight  zvalue: point  $value: label  value[]: numbers  $value[]: names  defer: method
constant /item
create item /item allot  item /item erase
t{ /item  item addr size item - -> 112 8 }t
t{ 258 item to kind  300 item to size  5 item +to size  item kind item size -> 2 305 }t
: fill-in -1 item to tiny -2 item to short -2 item to wide -3 item ->medium -3 item ->long 1 item +>tiny ;
t{ fill-in item tiny item short item wide item medium item long -> 0 -2 $FFFE -3 $FFFFFFFD }t
t{ -1 0 item to pair 1. item +to pair item pair -> 0 1 }t
t{ 1e item to rough 2e item +to rough 4e item to weight item rough f>s item weight f>s -> 3 4 }t
t{ 1e+2ei item to point 10e+20ei item +to point item point f>s f>s -> 22 11 }t
t{ "ab" item to label "c" item +to label item label "abc" str= -> true }t
t{ 5 2 item to numbers 1 2 item +to numbers  2 item numbers 3 item numbers -> 6 0 }t
t{ "a" 1 item to names "b" 1 item +to names  1 item names "ab" str= 0 item names nip -> true 0 }t
t{ ' 1+ item is method 1 item method  ' 2* item ' method defer! item action-of method -> 2 ' 2* }t
t{ s" item action-of size" ' evaluate catch nip nip  item ' size >addr @ -> -21 305 }t

\ Constants of two cells or a float are compiled as literals, and run as data.
1 2 2constant both  3e fconstant three
t{ both ' both execute  :noname both three f>s ; execute  ' three execute f>s -> 1 2 1 2 1 2 3 3 }t

defer greet  ' 1+ is greet
t{ 5 ' 2* ' greet [: greet ;] wrap-xt greet -> 11 }t
t{ ' 2* ' greet [: 7 throw ;] ' wrap-xt catch nip nip nip 1 greet -> 7 2 }t

: two-faced 1 ; intsem: 2 ;
t{ two-faced : user two-faced literal ; user -> 2 1 }t
t{ in-colon-def? :noname [ in-colon-def? ] literal ; execute -> false true }t
t{ : spans 5 2 do delta-i loop ; spans -> 3 2 1 }t

wordlist constant other
t{ ``dup other reveal!  "dup" other search-wordlist  "dup" sfind  "if" sfind nip  "no such" sfind -> ' dup -1 2dup 1 0 }t
t{ 0 [: other = - ;] map-vocs  last @ -> 1 ``other }t
t{ "-faced" ' mwords ' execute-parsing >string-execute "two-faced two-faced " str= -> true }t

\ BODY> follows a marker.
t{ create first  first body>  marker back create second second body> ' second = back  first body> -> ' first true ' first }t

\ The standard's queries are words.
t{ environment:max-n  "MAX-D" environment?  "Block-Ext" environment? -> -1 1 rshift -1 -1 1 rshift true true true }t
t{ "x:xchar" environment?  "x:none" environment?  "-ext" environment? -> true false false }t
t{ "gforth" environment? -rot "0.7.3" compare  [defined] gforth -> true 1 true }t
t{ also editor context @ previous ' editor >wordlist = -> true }t
