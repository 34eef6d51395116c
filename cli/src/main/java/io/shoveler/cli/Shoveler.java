package io.shoveler.cli;

import io.shoveler.cli.commands.CheckCommand;
import io.shoveler.cli.commands.MaintenanceCommand;
import io.shoveler.cli.commands.ResumeCommand;
import io.shoveler.cli.commands.ResyncCommand;
import io.shoveler.cli.commands.RunCommand;
import io.shoveler.cli.commands.SqlCommand;
import io.shoveler.cli.commands.StatusCommand;
import io.shoveler.cli.commands.StreamCommand;
import io.shoveler.cli.commands.TeardownCommand;
import io.shoveler.cli.commands.VerifyCommand;
import io.shoveler.cli.demo.DemoCommand;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.ShovelerVersion;
import org.apache.kafka.common.config.ConfigException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The CLI entry point. The exit code is 0 on success, 1 on failure and 2 on invalid arguments. */
@Command(
    name = "shoveler",
    description = "Keeps DuckLake and Postgres tables exactly equal to a Postgres source.",
    mixinStandardHelpOptions = true,
    versionProvider = Shoveler.VersionProvider.class,
    scope = ScopeType.INHERIT,
    subcommands = {
      RunCommand.class,
      CheckCommand.class,
      StatusCommand.class,
      VerifyCommand.class,
      ResyncCommand.class,
      ResumeCommand.class,
      TeardownCommand.class,
      SqlCommand.class,
      StreamCommand.class,
      MaintenanceCommand.FlushCommand.class,
      MaintenanceCommand.MaintainCommand.class,
    })
public final class Shoveler {
  private Shoveler() {}

  public static void main(String[] arguments) {
    System.exit(createCommandLine().execute(arguments));
  }

  public static CommandLine createCommandLine() {
    CommandLine commandLine = new CommandLine(new Shoveler());
    // The demo starts servers from build outputs, which the distribution archive does not contain.
    if (System.getProperty("shoveler.home") != null) {
      commandLine.addSubcommand(new DemoCommand());
    }
    return commandLine
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionExceptionHandler(Shoveler::reportFailure);
  }

  /** Prints a user-facing error without a stack trace, and rethrows any other exception. */
  private static int reportFailure(Exception failure, CommandLine command, ParseResult parseResult)
      throws Exception {
    if (!(failure instanceof ShovelerException || failure instanceof ConfigException)) {
      throw failure;
    }
    command.getErr().println("shoveler: " + failure.getMessage());
    return CommandLine.ExitCode.SOFTWARE;
  }

  static final class VersionProvider implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"Shoveler " + ShovelerVersion.getVersion()};
    }
  }
}
