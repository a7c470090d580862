\ Recognizers: the literals, and a program's own.
: fails ( addr u -- n ) ['] evaluate catch dup if nip nip then ;
: same? ( addr1 u1 addr2 u2 -- flag ) str= ;
5 value v  defer d  create buffer 16 allot
vocabulary outer  also outer definitions  vocabulary inner  : sides 4 ;  7 value held
also inner definitions  : odd:name 3 ;  previous previous definitions

\ Each literal, interpreted, compiled and postponed.
: thrice ( "source" -- i*x j*x k*x )
    ';' parse 2>r  2r@ evaluate
    2r@ [: ." :noname " type ."  ; execute" ;] >string-execute evaluate
    2r> [: ." : macro ]] " type ."  [[ ; immediate  :noname macro ; execute" ;] >string-execute evaluate ;
t{ thrice $10; -> 16 16 16 }t
t{ thrice 'a' #-1.; -> 97 -1. 97 -1. 97 -1. }t
t{ thrice 1k5 f>s; -> 1500 1500 1500 }t
t{ thrice 1e+2ei f>s f>s; -> 2 1 2 1 2 1 }t
t{ thrice "a\t  b" "a\x09\x20\x20b" same?; -> true true true }t
t{ thrice "" nip " " nip "a\" b" nip; -> 0 1 4 0 1 4 0 1 4 }t
t{ thrice `dup; -> ' dup dup dup }t
t{ synonym twin dup  thrice ``twin name>string nip `twin; -> 4 ' dup 2dup 2dup }t
t{ thrice 1 ->v 2 +>v v '>v @; -> 3 3 3 3 3 3 }t
t{ thrice `1+ =>d 1 d @>d; -> 2 ' 1+ 2dup 2dup }t
t{ thrice <buffer> <buffer+8> <buffer+-$1>; -> buffer dup 8 + over 1- third third third third third third }t
t{ thrice ${PATH} "PATH" getenv same? ${NO_SUCH_VARIABLE} nip; -> true 0 true 0 true 0 }t
t{ thrice outer:sides outer:inner:odd:name; -> 4 3 4 3 4 3 }t
t{ thrice 8 ->outer:held `outer:held execute; -> 8 8 8 }t
t{ thrice float?2. f>s; -> 2 2 2 }t
t{ ' outer:sides execute  9 to outer:held outer:held -> 4 9 }t
t{ 23% 0.23e f=  1.5k 1500e f=  -2m5 -0.0025e f= -> true true true }t
t{ s" `nothing" fails  s" ->nothing" fails  s" <nothing>" fails  s" outer:" fails -> -13 -13 -13 -13 }t
t{ s" dup:dup" fails  s" 1.5k5" fails  s" k55" fails  s" 1+2i" fails  s" ' 5" fails -> -13 -13 -13 -13 -13 }t
t{ pad 300 2dup '`' fill fails  pad 300 2dup '<' fill 2dup 150 /string '>' fill fails -> -13 -13 }t
t{ 0 to .-is-dcell?  1.5 1.5e f= #1.5  2 to .-is-dcell?  1.5 .-is-dcell? -> true 15. 15. true }t

\ POSTPONE appends the compilation semantics, whatever STATE is when they run.
: does>, postpone does> ;
t{ : plus-one [ does>, ] @ 1+ ;  create x 41 , plus-one  x -> 42 }t
: print, postpone .\" ;
t{ : printer [ print, a\tb" ] ;  ' printer >string-execute "a\tb" same? -> true }t
: action, postpone what's ;
t{ : asked [ action, d ] ;  asked -> ' 1+ }t

\ What the built-in recognizers give.
t{ "5" rec-number  "5." rec-number  "x" rec-number -> 5 translate-cell 5. translate-dcell translate-none }t
t{ "dup" rec-name  "dup" forth-wordlist execute -> ``dup translate-name 2dup }t
t{ "+>v" rec-to  "sides" forth-wordlist execute -> 1 ' v translate-to translate-none }t
t{ "2e" rec-float f>s -> translate-float 2 }t
t{ "dup" rec-forth-nt?  "1e" rec-forth-nt?  "1." rec-forth-nt?  fdepth -> ``dup 0 0 0 }t
t{ "12" [: dup translate-cell = ;] ' rec-forth rec-filter -> 12 translate-cell }t
t{ "12." [: dup translate-cell = ;] ' rec-forth rec-filter -> translate-none }t
t{ "\"a\\tb\"" rec-string interpreting "a\tb" same? -> true }t
t{ : built [ 3 translate-cell compiling ``1+ translate-name compiling ] ; built -> 4 }t
t{ translate-none ' ?rec-found catch nip -> -13 }t
t{ ' recs >string-execute "rec-name ( Forth Forth Root ) rec-scope rec-number " string-prefix? -> true }t

\ A recognizer and a translation token of the program's own.
: minutes ( hours minutes -- n ) swap 60 * + ;
' minutes  :noname minutes lit, ;  :noname minutes lit, postpone lit, ;  translate: translate-time
: rec-time ( addr u -- translation )
    ':' $split 2swap s>number? 0= if 2drop rec-none exit then d>s -rot
    s>number? if d>s translate-time else 2drop drop translate-none then ;
' rec-time action-of rec-forth >body >back
t{ thrice 1:30; -> 90 90 90 }t
t{ s" ' 1:30" fails  thrice time?0:01; -> -13 1 1 1 }t
t{ action-of rec-forth >body back>  s" 1:30" fails -> ' rec-time -13 }t

\ The order decides, and sequences nest.
: dead 1 ;
' rec-number ' rec-name 2 rec-sequence: basics
action-of rec-forth constant usual
t{ hex dead ' rec-name ' rec-number 2 ' basics set-recs  "dead" basics drop decimal -> 1 $dead }t
defer extra  ' rec-none is extra
' extra ' basics 2 rec-sequence: mine
t{ ' mine is rec-forth  ' rec-forth get-recs  ' rec-time is extra 0:07  usual is rec-forth -> ' extra ' basics 2 7 }t
t{ ' outer >wordlist ' basics >body >stack  "sides" mine interpreting -> 4 }t
t{ ' mine is extra  "nothing" ' mine catch nip nip -> -5 }t
t{ ' dup ' get-recs catch nip -> -12 }t

\ A marker takes the recognizers that it removes out of use.
t{ marker back  : rec-all 2drop 0 translate-cell ;  ' rec-all usual >body >back  anything back  s" anything" fails -> 0 -13 }t
t{ marker back  ' rec-name 1 rec-sequence: names  ' names is rec-forth  back  action-of rec-forth -> usual }t

\ The hooks.
variable calls
: count-call 1 calls +! ;
t{ ' count-call is before-line  s" 1 2" evaluate  ' noop is before-line  calls @ -> 1 2 1 }t
t{ calls off  :noname ['] count-call is before-word s" 1 2" evaluate ['] noop is before-word ; execute calls @ -> 1 2 3 }t
calls off  marker back  :noname count-call ; is line-end-hook

back t{ calls @ -> 2 }t

\ Stacks.
3 stack: items
t{ 1 items >stack 2 items >stack 3 items >back  9 1 items +after  items get-stack -> 3 9 1 2 4 }t
t{ items stack> items back> items get-stack -> 2 3 9 1 2 }t
t{ 1 2 1 1 3 5 items set-stack  0 1 items +after items get-stack -> 0 1 2 0 1 0 1 3 8 }t
t{ 1 items -stack  0 items -stack items get-stack -> 2 3 2 }t
t{ 0 stack dup get-stack swap back> -> 0 0 }t
t{ 0 items set-stack  5 items ' set-stack catch nip nip -> -4 }t
