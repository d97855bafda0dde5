# lint.tcl FILE...: loads each file, and fails if one of its procedures does not compile.
foreach file $argv {
    if {[file normalize $file] ne [file normalize [info script]]} { source $file }
}
foreach name [concat [info procs ::jsv_*] [info procs ::jsv::*]] {
    # The compiler turns a fault into an instruction that raises it.
    if {[regexp {\) syntax } [::tcl::unsupported::disassemble proc $name]]} {
        puts stderr "$name has a syntax error"
        exit 1
    }
}
