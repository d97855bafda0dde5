# The script's side of the JSV protocol, for Tcl; see jsv_script_interface(3). A script defines jsv_on_start and
# jsv_on_verify, sources this file and calls jsv_main. A job's text is only ever a string here, never a list or code.

if {![info exists ::logging_enabled]} { set ::logging_enabled false }
if {![info exists ::logfile]} { set ::logfile /tmp/jsv_[pid].log }

set ::jsv_cli_params {a ar A b ckpt cwd display dl e h hold_jid hold_jid_ad i j js m M masterq notify N o P p R r shell
                      S tc w}
set ::jsv_mod_params {ac l_hard l_soft q_hard q_soft pe_min pe_max pe_name binding_strategy binding_type binding_amount
                      binding_socket binding_core binding_step binding_exp_n c_interval c_occasion t_min t_max t_step}
set ::jsv_add_params {CLIENT CONTEXT GROUP VERSION JOB_ID CMDNAME CMDARGS USER}
set ::jsv_all_params [list {*}$::jsv_cli_params {*}$::jsv_mod_params {*}$::jsv_add_params]

namespace eval ::jsv {
    variable param {} env {} decided 0

    # What follows the verdict would be taken for the answer about the next job.
    proc send {line} {
        if {$::jsv::decided} { return }
        set line [string map [list \n {\n}] $line]
        puts stdout $line
        flush stdout
        jsv_script_log "<<< $line"
    }

    proc log {level words} {
        foreach line [split [string trimright [join $words] \n] \n] { send "LOG $level $line" }
    }

    proc decide {verdict words} {
        send [string trimright "$verdict [string map [list \n { }] [join $words]]"]
        set ::jsv::decided 1
        return
    }

    # The table is param or env.
    proc fetch {table name} {
        if {[dict exists [set ::jsv::$table] $name]} { return [dict get [set ::jsv::$table] $name] }
    }

    proc show {table} {
        dict for {name value} [set ::jsv::$table] { jsv_log_info "got $table: $name='$value'" }
    }

    # Returns what is before the first separator, and what is after it.
    proc cut {text separator} {
        set at [string first $separator $text]
        if {$at < 0} { return [list $text {}] }
        list [string range $text 0 $at-1] [string range $text $at+1 end]
    }

    proc entries {list} {
        set entries {}
        foreach entry [split [fetch param $list] ,] { dict set entries {*}[cut $entry =] }
        return $entries
    }

    proc set_entries {list entries} {
        set texts {}
        dict for {name value} $entries {
            if {$value ne ""} { append name = $value }
            lappend texts $name
        }
        jsv_set_param $list [join $texts ,]
    }

    proc call {name} {
        if {[info commands ::$name] ne ""} { uplevel #0 $name }
    }

    proc obey {command rest} {
        switch -exact -- $command {
            START {
                set ::jsv::decided 0
                jsv_clear_params
                jsv_clear_envs
                call jsv_on_start
                send STARTED
            }
            PARAM { dict set ::jsv::param {*}[cut $rest " "] }
            ENV { dict set ::jsv::env {*}[cut [lindex [cut $rest " "] 1] " "] }
            BEGIN {
                set ::jsv_all_envs [dict keys $::jsv::env]
                call jsv_on_verify
                decide ERROR {{jsv_on_verify ended without accepting or rejecting the job}}
            }
            SHOW { jsv_show_params; jsv_show_envs }
            {} {}
            default { decide ERROR [list "the JSV does not know the command \"$command\""] }
        }
    }
}

proc jsv_script_log {args} {
    if {![string is true -strict $::logging_enabled]} { return }
    if {![catch {file type $::logfile} type] && $type eq "link"} { return }
    set log [open $::logfile a 0o600]
    puts $log [join $args]
    close $log
}

proc jsv_is_param {name} { dict exists $::jsv::param $name }
proc jsv_get_param {name} { ::jsv::fetch param $name }
proc jsv_set_param {name value} {
    if {$value eq ""} { return [jsv_del_param $name] }
    dict set ::jsv::param $name $value
    ::jsv::send "PARAM $name $value"
}
proc jsv_del_param {name} {
    if {![jsv_is_param $name]} { return }
    dict unset ::jsv::param $name
    ::jsv::send "PARAM $name"
}

proc jsv_sub_is_param {list name} { dict exists [::jsv::entries $list] $name }
proc jsv_sub_get_param {list name} {
    if {[jsv_sub_is_param $list $name]} { dict get [::jsv::entries $list] $name }
}
proc jsv_sub_add_param {list name {value ""}} {
    ::jsv::set_entries $list [dict replace [::jsv::entries $list] $name $value]
}
proc jsv_sub_del_param {list name} {
    if {[jsv_sub_is_param $list $name]} { ::jsv::set_entries $list [dict remove [::jsv::entries $list] $name] }
}

proc jsv_is_env {name} { dict exists $::jsv::env $name }
proc jsv_get_env {name} { ::jsv::fetch env $name }
proc jsv_add_env {name {value ""}} { dict set ::jsv::env $name $value; ::jsv::send "ENV ADD $name $value" }
proc jsv_mod_env {name {value ""}} { dict set ::jsv::env $name $value; ::jsv::send "ENV MOD $name $value" }
proc jsv_del_env {name} { dict unset ::jsv::env $name; ::jsv::send "ENV DEL $name" }

proc jsv_show_params {} { ::jsv::show param }
proc jsv_show_envs {} { ::jsv::show env }
proc jsv_clear_params {} { set ::jsv::param {} }
proc jsv_clear_envs {} { set ::jsv::env {} }

proc jsv_send_env {args} { ::jsv::send "SEND ENV" }
proc jsv_log_info {args} { ::jsv::log INFO $args }
proc jsv_log_warning {args} { ::jsv::log WARNING $args }
proc jsv_log_error {args} { ::jsv::log ERROR $args }

proc jsv_accept {args} { ::jsv::decide "RESULT STATE ACCEPT" $args }
proc jsv_correct {args} { ::jsv::decide "RESULT STATE CORRECT" $args }
proc jsv_reject {args} { ::jsv::decide "RESULT STATE REJECT" $args }
proc jsv_reject_wait {args} { ::jsv::decide "RESULT STATE REJECT_WAIT" $args }

proc jsv_main {} {
    fconfigure stdin -translation lf -eofchar {}
    while {[gets stdin line] >= 0} {
        jsv_script_log ">>> $line"
        lassign [::jsv::cut $line " "] command rest
        if {$command eq "QUIT"} { break }
        ::jsv::obey $command $rest
    }
}
