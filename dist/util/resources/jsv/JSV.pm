# The script's side of the JSV protocol, for Perl; see jsv_script_interface(3).
package JSV;

use strict;
use warnings;

use Exporter qw(import);
use Fcntl qw(O_APPEND O_CREAT O_NOFOLLOW O_WRONLY);
use IO::Handle;

## no critic (ProhibitAutomaticExportation) - sites' scripts count on these
our @EXPORT = qw(
    jsv_main jsv_on_start jsv_on_verify jsv_accept jsv_correct jsv_reject jsv_reject_wait
    jsv_get_param_hash jsv_set_param jsv_del_param jsv_sub_add_param jsv_sub_del_param
    jsv_get_env_hash jsv_is_env jsv_get_env jsv_add_env jsv_mod_env jsv_del_env
);
## use critic
our @EXPORT_OK = qw(
    jsv_is_param jsv_get_param jsv_sub_is_param jsv_sub_get_param jsv_show_params jsv_clear_params
    jsv_send_env jsv_show_envs jsv_clear_envs jsv_log_info jsv_log_warning jsv_log_error
    jsv_send_command jsv_send_error jsv_script_log
);
our %EXPORT_TAGS = (ALL => [@EXPORT, @EXPORT_OK]);

our $logging_enabled = 0;
our $logfile         = "/tmp/jsv_$$.log";

my %LISTS = map { $_ => 1 } qw(ac e hold_jid hold_jid_ad hold_jid_ad_ok hold_jid_fail hold_jid_ok
  i l_hard l_soft M m masterq o q_hard q_soft S u);

# Values are kept as text, so that a list keeps its order. The script sees those of %is_list as hashes.
my (%params, %is_list, %variables);
my ($on_start, $on_verify);
my $decided = 0;

sub jsv_on_start  { ($on_start)  = @_; return }
sub jsv_on_verify { ($on_verify) = @_; return }

sub words {
    my @words = @_;
    return join ' ', grep { defined && length } @words;
}

sub jsv_script_log {
    my @words = @_;
    return unless $logging_enabled;
    sysopen my $log, $logfile, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW, oct 600 or return;
    print {$log} words(@words) . "\n";
    close $log;
    return;
}

# What follows the verdict would be taken for the answer about the next job.
sub jsv_send_command {
    my @words = @_;
    return if $decided;
    (my $line = words(@words)) =~ s/\n/\\n/g;
    STDOUT->printf("%s\n", $line);
    STDOUT->flush;
    return jsv_script_log('<<<', $line);
}

sub send_log {
    my ($level, @words) = @_;
    jsv_send_command('LOG', $level, $_) for split /\n/, words(@words);
    return;
}

sub send_verdict {
    my @words = @_;
    jsv_send_command(join ' ', split /\n/, words(@words));
    $decided = 1;
    return 1;
}

sub jsv_send_env    { return jsv_send_command('SEND ENV') }
sub jsv_log_info    { my @words = @_; return send_log('INFO',    @words) }
sub jsv_log_warning { my @words = @_; return send_log('WARNING', @words) }
sub jsv_log_error   { my @words = @_; return send_log('ERROR',   @words) }
sub jsv_send_error  { my @words = @_; return send_verdict('ERROR',                    @words) }
sub jsv_accept      { my @words = @_; return send_verdict('RESULT STATE ACCEPT',      @words) }
sub jsv_correct     { my @words = @_; return send_verdict('RESULT STATE CORRECT',     @words) }
sub jsv_reject      { my @words = @_; return send_verdict('RESULT STATE REJECT',      @words) }
sub jsv_reject_wait { my @words = @_; return send_verdict('RESULT STATE REJECT_WAIT', @words) }

# Each is a name and a value, which is undefined for a bare name.
sub entries_of {
    my ($list) = @_;
    return map { [split /=/, $_, 2] } grep { length } split /,/, $params{$list} // '';
}

sub hash_of {
    my ($list) = @_;
    return {map { $_->[0] => $_->[1] } entries_of($list)};
}

sub set_entries {
    my ($list, @entries) = @_;
    jsv_set_param($list, join ',', map { length($_->[1] // '') ? "$_->[0]=$_->[1]" : $_->[0] } @entries);
    $is_list{$list} = 1;
    return;
}

sub jsv_is_param { my ($name) = @_; return exists $params{$name} }

sub jsv_get_param {
    my ($name) = @_;
    return unless exists $params{$name};
    return $is_list{$name} ? hash_of($name) : $params{$name};
}

sub jsv_get_param_hash {
    my %all = map { $_ => jsv_get_param($_) } keys %params;
    return %all;
}

sub jsv_set_param {
    my ($name, $value) = @_;
    return set_entries($name, map { [$_, $value->{$_}] } sort keys %{$value}) if ref $value eq 'HASH';
    $params{$name} = $value // '';
    delete $is_list{$name};
    return jsv_send_command('PARAM', $name, $value);
}

sub jsv_del_param {
    my ($name) = @_;
    return defined delete $params{$name} ? jsv_send_command('PARAM', $name) : ();
}

sub jsv_sub_is_param  { my ($list, $name) = @_; return exists hash_of($list)->{$name} }
sub jsv_sub_get_param { my ($list, $name) = @_; return jsv_sub_is_param($list, $name) ? hash_of($list)->{$name} : () }

sub jsv_sub_add_param {
    my ($list, $name, $value) = @_;
    my @entries = map { $_->[0] eq $name ? [$name, $value] : $_ } entries_of($list);
    return set_entries($list, @entries, jsv_sub_is_param($list, $name) ? () : [$name, $value]);
}

sub jsv_sub_del_param {
    my ($list, $name) = @_;
    return jsv_sub_is_param($list, $name) ? set_entries($list, grep { $_->[0] ne $name } entries_of($list)) : ();
}

sub set_variable {
    my ($verb, $name, $value) = @_;
    $variables{$name} = $value // '';
    return jsv_send_command('ENV', $verb, $name, $value);
}

sub jsv_get_env_hash { return %variables }
sub jsv_is_env       { my ($name) = @_; return exists $variables{$name} }
sub jsv_get_env      { my ($name) = @_; return $variables{$name} // () }
sub jsv_add_env      { my @pair   = @_; return set_variable('ADD', @pair) }
sub jsv_mod_env      { my @pair   = @_; return set_variable('MOD', @pair) }
sub jsv_del_env      { my ($name) = @_; delete $variables{$name}; return jsv_send_command('ENV DEL', $name) }

sub jsv_show_params  { jsv_log_info("got param: $_='$params{$_}'")  for sort keys %params;    return }
sub jsv_show_envs    { jsv_log_info("got env: $_='$variables{$_}'") for sort keys %variables; return }
sub jsv_clear_params { %params    = %is_list = (); return }
sub jsv_clear_envs   { %variables = ();            return }

my %COMMANDS = (
    START => sub {
        $decided = 0;
        jsv_clear_params();
        jsv_clear_envs();
        $on_start->() if $on_start;
        jsv_send_command('STARTED');
    },
    PARAM => sub {
        my ($name, $value) = split / /, shift, 2;
        $params{$name}  = $value // '';
        $is_list{$name} = $LISTS{$name};
    },
    ENV => sub {
        my (undef, $name, $value) = split / /, shift, 3;
        $variables{$name} = $value // '';
    },
    BEGIN => sub {
        $on_verify->() if $on_verify;
        jsv_send_error('jsv_on_verify ended without accepting or rejecting the job');
    },
    SHOW => sub { jsv_show_params(); jsv_show_envs() },
);

sub jsv_main {
    while (defined(my $line = do { local $/ = "\n"; STDIN->getline })) {
        $line =~ s/\n\z//;
        jsv_script_log('>>>', $line);
        my ($command, $rest) = split / /, $line, 2;
        next unless length $command;
        last if $command eq 'QUIT';
        my $handler = $COMMANDS{$command} // sub { jsv_send_error(qq{the JSV does not know the command "$command"}) };
        $handler->($rest);
    }
    return;
}

1;
