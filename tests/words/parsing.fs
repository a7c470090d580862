\ Delimiters that are extended characters or strings.
: parsed ( xc addr u xt -- addr u ) execute-parsing ;
: counted ( xc "text" -- addr u ) word count ;
: rest-after ( xc "text" -- addr u ) parse 2drop source >in @ /string ;
t{ '→' "a→b" ' parse parsed "a" str= -> true }t
t{ '»' "é» ¼" ' rest-after parsed " ¼" str= -> true }t
\ The last byte of `»` is its code, and `û` ends in the same byte.
t{ '»' "aûb»c" ' parse parsed "aûb" str= -> true }t
t{ $BB "a\xBBb" ' parse parsed "a" str= -> true }t
t{ '😀' "none" ' parse parsed nip  -1 "a\xFFb" ' parse parsed nip -> 4 3 }t
t{ '→' "→→a b→c" ' counted parsed "a b" str= -> true }t
t{ '→' "→→" ' counted parsed nip  bl "\t a\tb" ' counted parsed "a" str= -> 0 true }t
t{ '→' "→a→c" ' sword parsed "a" str= -> true }t
t{ "*/" "a*b*/c" ' string-parse parsed "a*b" str=  "*/" "a*" ' string-parse parsed nip -> true 2 }t
t{ char → 'é' ekey>char nip  'e' ekey>char -> $2192 false 'e' true }t

t{ "é!" xc@+? nip nip  "\xC3!" xc@+? -rot nip  "\xE2\x86" xc@+? -rot nip -> 'é' invalid-char 1 invalid-char 1 }t
t{ "a" xc@+? -rot nip  "\x80a" xc@+? -rot nip  "" xc@+? -rot nip -> 'a' 0 invalid-char 1 invalid-char 0 }t

\ SOURCE follows the input in and out.
t{ s" source" 2dup evaluate d=  s" 1 drop" evaluate source drop c@ -> true 't' }t

\ A loop over the source ends with it.
t{ 2 0 [do] s" 9 5 [do] abort" ' evaluate catch drop 2drop [i] [loop] -> 0 1 }t
