# shellcheck shell=sh disable=SC3043,SC2034 # every sh of Linux has `local`, and eval reads the lists of names
# The script's side of the JSV protocol; see jsv_script_interface(3). A script defines jsv_on_start and jsv_on_verify,
# sources this file and calls jsv_main. A job's text is only ever data here: eval sees names that were checked, and
# never a value.

jsv_names_param='' jsv_names_env='' jsv_decided=false

jsv_script_log() {
  [ "${jsv_logging_enabled:-${logging_enabled:-}}" = true ] || return 0
  [ -L "${logfile:=/tmp/jsv_$$.log}" ] || (umask 077 && printf '%s\n' "$*" >>"$logfile")
}

jsv_say() { printf '%s\n' "$*"; }

# What follows the verdict would be taken for the answer about the next job.
jsv_send_command() { $jsv_decided || { jsv_say "$@" && jsv_script_log "<<< $*"; }; }

jsv_is_name() { case $1 in '' | *[!A-Za-z0-9_]*) return 1 ;; esac }

# These take the table, param or env, and a name. jsv_fetch sets jsv_value, and fails for a name that has none.
jsv_fetch() {
  jsv_value=''
  jsv_is_name "$2" && eval "jsv_value=\${jsv_$1_$2-} && [ -n \"\${jsv_$1_$2+set}\" ]"
}

jsv_store() {
  jsv_is_name "$2" || return 0
  jsv_fetch "$1" "$2" || eval "jsv_names_$1=\"\$jsv_names_$1 $2\""
  eval "jsv_$1_$2=\$3"
}

jsv_drop() { ! jsv_is_name "$2" || unset "jsv_$1_$2"; }

jsv_each() {
  local IFS=' ' names name
  eval "names=\$jsv_names_$2"
  for name in $names; do "$1" "$2" "$name"; done
}

jsv_show() { ! jsv_fetch "$1" "$2" || jsv_log_info "got $1: $2='$jsv_value'"; }

jsv_answer() { if "$@"; then echo true; else echo false; fi; }

jsv_clear_params() { jsv_each jsv_drop param && jsv_names_param=''; }
jsv_show_params() { jsv_each jsv_show param; }
jsv_is_param() { jsv_answer jsv_fetch param "$1"; }
jsv_get_param() { jsv_fetch param "$1" || :; jsv_say "$jsv_value"; }
jsv_del_param() { ! jsv_fetch param "$1" || { jsv_drop param "$1" && jsv_send_command "PARAM $1"; }; }
jsv_set_param() {
  [ -n "${2-}" ] || { jsv_del_param "$1"; return; }
  jsv_store param "$1" "$2" && jsv_send_command "PARAM $1 $2"
}

jsv_clear_envs() { jsv_each jsv_drop env && jsv_names_env=''; }
jsv_show_envs() { jsv_each jsv_show env; }
jsv_is_env() { jsv_answer jsv_fetch env "$1"; }
jsv_get_env() { jsv_fetch env "$1" || :; jsv_say "$jsv_value"; }
jsv_add_env() { jsv_store env "$1" "${2-}" && jsv_send_command "ENV ADD $1 ${2-}"; }
jsv_mod_env() { jsv_store env "$1" "${2-}" && jsv_send_command "ENV MOD $1 ${2-}"; }
jsv_del_env() { jsv_drop env "$1" && jsv_send_command "ENV DEL $1"; }

# jsv_cut LIST NAME: sets jsv_before and jsv_after to what surrounds that entry, and jsv_value to its value.
jsv_cut() {
  local entry
  jsv_fetch param "$1" || :
  jsv_before='' jsv_after=${jsv_value:+$jsv_value,} jsv_value=''
  while [ -n "$jsv_after" ]; do
    entry=${jsv_after%%,*} jsv_after=${jsv_after#*,}
    case $entry in
      "$2") return ;;
      "$2"=*) jsv_value=${entry#*=} && return ;;
    esac
    jsv_before=$jsv_before$entry,
  done
  return 1
}

jsv_set_list() { jsv_set_param "$1" "${2%,}"; }
jsv_sub_is_param() { jsv_answer jsv_cut "$1" "$2"; }
jsv_sub_get_param() { jsv_cut "$1" "$2" || :; jsv_say "$jsv_value"; }
jsv_sub_del_param() { ! jsv_cut "$1" "$2" || jsv_set_list "$1" "$jsv_before$jsv_after"; }
jsv_sub_add_param() { jsv_cut "$1" "$2" || :; jsv_set_list "$1" "$jsv_before$2${3:+=$3},$jsv_after"; }

jsv_send_env() { jsv_send_command 'SEND ENV'; }
jsv_log_info() { jsv_send_command "LOG INFO $*"; }
jsv_log_warning() { jsv_send_command "LOG WARNING $*"; }
jsv_log_error() { jsv_send_command "LOG ERROR $*"; }

jsv_result() { jsv_send_command "RESULT STATE $*"; jsv_decided=true; }
jsv_accept() { jsv_result ACCEPT "$@"; }
jsv_correct() { jsv_result CORRECT "$@"; }
jsv_reject() { jsv_result REJECT "$@"; }
jsv_reject_wait() { jsv_result REJECT_WAIT "$@"; }

# jsv_take TABLE 'NAME[ VALUE]'
jsv_take() { case $2 in *' '*) jsv_store "$1" "${2%% *}" "${2#* }" ;; *) jsv_store "$1" "$2" '' ;; esac }

jsv_main() {
  while IFS= read -r jsv_line; do
    jsv_script_log ">>> $jsv_line"
    case $jsv_line in
      QUIT) break ;;
      START)
        jsv_decided=false
        jsv_clear_params
        jsv_clear_envs
        jsv_on_start
        jsv_send_command STARTED
        ;;
      BEGIN)
        jsv_on_verify
        jsv_send_command 'ERROR jsv_on_verify ended without accepting or rejecting the job'
        ;;
      'PARAM '*) jsv_take param "${jsv_line#PARAM }" ;;
      'ENV ADD '*) jsv_take env "${jsv_line#ENV ADD }" ;;
      SHOW) jsv_show_params && jsv_show_envs ;;
      '') ;;
      *) jsv_send_command "ERROR the JSV does not know the command \"${jsv_line%% *}\"" ;;
    esac
  done
}
