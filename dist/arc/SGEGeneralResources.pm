# Publishes the cluster's general resources, such as gpu:k80:4, in the GLUE2 document of ARC's information provider.
# It wraps two of ARC's functions, so ARC's own modules stay as they are. See doc/gpus.md in SGE_ROOT.
package SGEGeneralResources;

use strict;
use warnings;

use ARC1ClusterInfo;
use GLUE2xmlPrinter;
use LogUtils;

my $log = LogUtils->getLogger(__PACKAGE__);
my @resources;

# SGEmod has put the cell's settings into the environment by now. A failure costs only this list.
sub list_resources {
    if (open my $pipe, '-|', 'sh', '-c', 'exec "$SGE_ROOT/utilbin/$("$SGE_ROOT/util/arch")/sge_gres"') {
        chomp(my @lines = <$pipe>);
        return @lines if close $pipe;
    }
    $log->warning("sge_gres of $ENV{SGE_ROOT} failed, so no general resources are published");
    return;
}

# wrap(PACKAGE, NAME, WRAPPER): the wrapper gets the function that it replaces, and then the arguments.
sub wrap {
    my ($package, $name, $wrapper) = @_;
    my $original = $package->can($name) or die "this ARC has no ${package}::$name\n";
    ## no critic (ProhibitNoStrict, ProhibitNoWarnings) - to replace a function by its name is the purpose
    no strict 'refs';
    no warnings qw(redefine prototype);
    *{"${package}::$name"} = sub { $wrapper->($original, @_) };
    return;
}

# Of what can hold such a text, arcinfo prints only the names of application environments.
wrap('ARC1ClusterInfo', 'collect', sub {
    my ($original, $data) = @_;
    @resources = $ENV{SGE_BIN_PATH} ? list_resources() : ();
    my %environments = %{ $data->{rte_info} || {} };
    $environments{"GRES/$_"} = { state => 'installednotverified' } for @resources;
    return $original->({ %$data, rte_info => \%environments });
});

wrap('GLUE2xmlPrinter', 'end', sub {
    my ($original, $printer, $name) = @_;
    if ($name eq 'ComputingManager' and @resources) {
        $printer->begin('GeneralResources');
        $printer->property('Resource', \@resources);
        $original->($printer, 'GeneralResources');
    }
    return $original->($printer, $name);
});

1;
