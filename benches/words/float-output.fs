\ Printing floats with F. FS. and F.RDP, and REPRESENT.

: main ( -- n )
    0 300000 1 do
        i s>f 7e f/ fdup f. fdup fs. fdup 12 4 1 f.rdp pad 10 represent 2drop + pad 9 + c@ +
    loop ;

main 17107885 <> throw
