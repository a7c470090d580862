\ Core words that are not primitives.

\ Data space
t{ here 1 c, here swap - -> 1 }t
t{ align here 7 and -> 0 }t
t{ unused 16 allot unused - -> 16 }t
t{ here 5 , @ -> 5 }t
create bytes 8 allot
t{ bytes 8 'x' fill s" abc" bytes swap move bytes 2 + c@ bytes 3 + c@ -> 'c' 'x' }t
t{ bytes bytes 1+ 3 move bytes 3 + c@ -> 'c' }t
t{ bytes 8 erase bytes @ -> 0 }t
16 buffer: zeros
t{ zeros 2@ -> 0 0 }t

\ Stacks
t{ 0 ?dup 1 ?dup -> 0 1 1 }t
t{ 1 2 3 4 3 roll -> 2 3 4 1 }t
t{ 1 >r 2 r@ r> -> 2 1 1 }t

\ Defining words
: counter create , does> 1 over +! @ ;
5 counter next-one
t{ next-one next-one -> 6 7 }t
t{ ' next-one >body @ -> 7 }t
: twofold create does> drop 1 does> drop 2 ;
twofold changes
t{ changes changes -> 1 2 }t
: pair constant , does> 2@ ;
3 4 pair three-four
t{ three-four -> 3 4 }t
t{ ' dup >body @ -> 0 }t
t{ :noname 2* ; 4 swap execute -> 8 }t
: factorial dup 2 < if drop 1 else dup 1- recurse * then ;
t{ 10 factorial -> 3628800 }t

\ Compiling words
: unless postpone 0= postpone if ; immediate
: zero-only unless 7 then ;
t{ 0 zero-only 1 zero-only -> 7 }t
: five [ 2 3 + ] literal ;
t{ five -> 5 }t
: plus, ['] + compile, ; immediate
t{ :noname 1 2 plus, ; execute -> 3 }t
: compiling? state @ ; immediate
t{ compiling? :noname compiling? literal ; execute -> 0 -1 }t

\ Control structures
: classify case 1 of 10 endof 2 of 20 endof 0 swap endcase ;
t{ 1 classify 2 classify 3 classify -> 10 20 0 }t
: downwards 0 4 do i -2 +loop ;
t{ downwards -> 4 2 0 }t
: until-three 10 0 ?do i dup 3 = if leave then loop ;
t{ until-three -> 0 1 2 3 }t
: two-ways begin dup while dup 5 < while 1+ repeat 1 else 2 then ;
t{ 0 two-ways 3 two-ways -> 0 2 5 1 }t

\ Parsing
t{ char xyz :noname [char] q ; execute -> 'x' 'q' }t
t{ parse-name   hello s" hello" compare -> 0 }t
t{ ',' parse a b, s" a b" compare -> 0 }t
t{ bl word dup find nip  bl word if find nip  bl word no-such-word find nip -> -1 1 0 }t
t{ 0. s" 12x" >number nip -> 12. 1 }t
t{ s" 1 2 +" evaluate s" source-id refill" evaluate -> 3 -1 0 }t
t{ s\" 1 \\ 2\n3" evaluate -> 1 3 }t
t{ s\" a\x41\n\"" drop dup 1+ c@ over 2 + c@ rot 3 + c@ -> 'A' 10 '"' }t
t{ :noname c" abc" count ; execute s" abc" compare -> 0 }t
t{ ( a comment
     over two lines ) 1 -> 1 }t
t{ 0. s" #12x" drop convert c@ -> 12. 'x' }t
t{ '/' sword //ab/ s" ab" compare -> 0 }t
t{ s" two words" :noname parse-name nip parse-name nip ; execute-parsing -> 3 5 }t

\ Interpreted strings stay valid, and equal ones are apart.
s" same" 2constant one  s" same" 2constant other
t{ 'S' one drop c! other s" same" compare -> 0 }t
: many-strings 30000 0 do i 0 <# '"' hold 400 0 do 'x' hold loop #s s\" s\" " holds #> evaluate 2drop loop ;
t{ s\" s\" early\"" evaluate many-strings s" early" compare -> 0 }t

\ The end of a line ends a string.
t{ s" open
   nip -> 4 }t

\ MARKER
here  marker gone  : five 6 ;  100 allot  wordlist dup >order set-current
gone
t{ five get-order nip nip nip get-current -> 5 3 forth-wordlist }t
here - throw

\ Environment queries
t{ s" MAX-N" environment? -> -1 1 rshift true }t
t{ s" floating-ext" environment? s" X:deferred" environment? -> true true true }t
t{ s" pathforth" environment? nip nip -> true }t
environment-wordlist set-current  42 constant answer  definitions
t{ s" answer" environment? -> 42 true }t
