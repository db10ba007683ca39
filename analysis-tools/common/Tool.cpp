#include "common/Tool.h"

#include "common/Functions.h"

#include <clang/Frontend/FrontendAction.h>
#include <clang/Tooling/JSONCompilationDatabase.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/TargetParser/Host.h>
#if LLVM_VERSION_MAJOR >= 22
#include <clang/Options/Options.h>
#else
#include <clang/Driver/Options.h>
#endif

#include <set>

using namespace clang;
using namespace clang::driver;
namespace cl = llvm::cl;

namespace palm {
namespace {

cl::opt<std::string> projectFlag("project", cl::desc("The project's root (default: the current folder)"),
                                 cl::value_desc("folder"), cl::init("."), cl::cat(toolCategory()));
cl::opt<std::string> buildFlag("build", cl::desc("The build folder, which holds compile_commands.json"),
                               cl::value_desc("folder"), cl::cat(toolCategory()));
cl::alias shortBuildFlag("p", cl::desc("The same as --build"), cl::aliasopt(buildFlag), cl::NotHidden);
cl::list<std::string> extraArguments("extra-arg", cl::desc("One more compiler flag"), cl::cat(toolCategory()));
cl::list<std::string> sourceArguments(cl::Positional, cl::desc("[<source>...] [-- <compiler flag>...]"),
                                      cl::cat(toolCategory()));

constexpr size_t maxErrors = 20;

class ErrorCollector : public DiagnosticConsumer {
public:
  explicit ErrorCollector(std::vector<std::string> &errors) : errors_(errors) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override {
    if (level < DiagnosticsEngine::Error || errors_.size() >= maxErrors)
      return;
    llvm::SmallString<256> text;
    if (diagnostic.hasSourceManager() && diagnostic.getLocation().isValid()) {
      const SourceManager &sources = diagnostic.getSourceManager();
      text = sources.getExpansionLoc(diagnostic.getLocation()).printToString(sources) + ": ";
    }
    text += "error: ";
    diagnostic.FormatDiagnostic(text);
    errors_.emplace_back(text);
  }

private:
  std::vector<std::string> &errors_;
};

class SectionRunner : public ASTConsumer {
public:
  SectionRunner(CompilerInstance &compiler, const ProjectFolders &folders, const SectionFactories &factories,
                UnitReport &report)
      : compiler_(compiler), files_(folders, compiler.getSourceManager()), report_(report) {
    for (const auto &[name, make] : factories) {
      sections_.emplace_back(name, make());
      sections_.back().second->prepare(compiler, files_);
    }
    std::stable_partition(sections_.begin(), sections_.end(),
                          [](const auto &section) { return !section.second->altersSyntaxTree(); });
  }

  bool needsSyntaxTree() const {
    return llvm::any_of(sections_, [](const auto &section) { return section.second->needsSyntaxTree(); });
  }

  void HandleTranslationUnit(ASTContext &context) override {
    const std::vector<std::string> parseErrors = report_.errors;
    FunctionIds ids(files_);
    const ParsedUnit unit{compiler_, context, files_, ids, definedFunctions(context, files_)};
    for (const auto &[name, section] : sections_)
      report_.sections.emplace(name, section->report(unit));
    report_.errors = parseErrors;

    std::set<std::string> inputs;
    const SourceManager &sources = context.getSourceManager();
    for (auto file = sources.fileinfo_begin(); file != sources.fileinfo_end(); ++file)
      if (file->second->OrigEntry)
        inputs.insert(files_.realPath(*file->second->OrigEntry));
    report_.inputs.assign(inputs.begin(), inputs.end());
  }

private:
  CompilerInstance &compiler_;
  ProjectFiles files_;
  UnitReport &report_;
  std::vector<std::pair<std::string, std::unique_ptr<Section>>> sections_;
};

class ScanAction : public ASTFrontendAction {
public:
  using MakeRunner = std::function<std::unique_ptr<SectionRunner>(CompilerInstance &)>;
  explicit ScanAction(MakeRunner makeRunner) : makeRunner_(std::move(makeRunner)) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, llvm::StringRef /*file*/) override {
    // With one source the process is about to end, so its syntax tree is left to the exit, as the compiler leaves it.
    compiler.getFrontendOpts().DisableFree = sourceArguments.size() == 1;
    std::unique_ptr<SectionRunner> runner = makeRunner_(compiler);
    runner_ = runner.get();
    return runner;
  }

  void ExecuteAction() override {
    CompilerInstance &compiler = getCompilerInstance();
    if (runner_->needsSyntaxTree())
      return ASTFrontendAction::ExecuteAction();
    Preprocessor &preprocessor = compiler.getPreprocessor();
    preprocessor.IgnorePragmas();
    preprocessor.EnterMainSourceFile();
    Token token;
    do
      preprocessor.Lex(token);
    while (token.isNot(tok::eof));
    runner_->HandleTranslationUnit(compiler.getASTContext());
  }

private:
  SectionRunner *runner_ = nullptr;
  MakeRunner makeRunner_;
};

// They come first, so that a command's own flags win. A packaged Clang defaults to its packager's system headers.
std::vector<std::string> defaultFlags() {
  std::vector<std::string> flags{"-resource-dir=" PALM_CLANG_RESOURCE_DIR, "--no-default-config"};
  const llvm::Triple host(llvm::sys::getProcessTriple());
  if (host.isOSLinux() && host.isGNUEnvironment())
    llvm::append_range(flags,
                       std::vector<std::string>{"--target=" + host.getArchName().str() + "-linux-gnu", "--sysroot=/"});
  return flags;
}

std::vector<std::string> clangCommand(std::vector<std::string> command, llvm::StringRef source) {
  llvm::append_range(command, extraArguments);
  for (const auto &adjust : {tooling::getClangStripOutputAdjuster(), tooling::getClangStripDependencyFileAdjuster(),
                             tooling::getClangSyntaxOnlyAdjuster()})
    command = adjust(command, source);
  std::vector<const char *> words;
  for (const std::string &word : llvm::drop_begin(command))
    words.push_back(word.c_str());
  unsigned missingIndex = 0;
  unsigned missingCount = 0;
#if LLVM_VERSION_MAJOR >= 18
  const auto arguments =
      getDriverOptTable().ParseArgs(words, missingIndex, missingCount, llvm::opt::Visibility(options::ClangOption));
#else
  const auto arguments =
      getDriverOptTable().ParseArgs(words, missingIndex, missingCount, /*FlagsToInclude=*/0,
                                    options::NoDriverOption | options::CLOption | options::DXCOption |
                                        options::CLDXCOption | options::FlangOnlyOption);
#endif

  std::vector<std::string> accepted{command.front()};
  llvm::append_range(accepted, defaultFlags());
  // Without -Wno-everything, Clang rejects some old C that gcc only warns about.
  llvm::append_range(accepted,
                     std::vector<std::string>{"-w", "-Wno-everything", "-fparse-all-comments", "-ferror-limit=0"});
  for (const llvm::opt::Arg *argument : arguments) {
    const llvm::opt::Option &option = argument->getOption();
    if (option.matches(options::OPT_UNKNOWN) || option.hasFlag(options::Unsupported) ||
        option.matches(options::OPT_W_Group) || option.matches(options::OPT_pedantic_Group))
      continue;
    llvm::opt::ArgStringList rendered;
    // Past the driver, which would pick up a precompiled header that gcc left beside the file.
    if (option.matches(options::OPT_include))
      rendered = {"-Xclang", "-include", "-Xclang", argument->getValue()};
    else
      argument->render(arguments, rendered);
    accepted.insert(accepted.end(), rendered.begin(), rendered.end());
  }
  return accepted;
}

std::optional<std::string> existingPath(llvm::StringRef path, llvm::StringRef role) {
  llvm::SmallString<256> real;
  if (const std::error_code failure = llvm::sys::fs::real_path(path, real)) {
    llvm::errs() << "error: cannot open the " << role << ' ' << path << ": " << failure.message()
                 << ". Check the path.\n";
    return std::nullopt;
  }
  return std::string(real);
}

std::unique_ptr<tooling::CompilationDatabase> loadDatabase(const ProjectFolders &folders) {
  const std::string folder = folders.build.empty() ? folders.root : folders.build;
  std::string problem;
  std::unique_ptr<tooling::CompilationDatabase> database = tooling::JSONCompilationDatabase::loadFromFile(
      folder + "/compile_commands.json", problem, tooling::JSONCommandLineSyntax::Gnu);
  if (!database) {
    llvm::errs() << "error: cannot read compile_commands.json in " << folder << ": " << problem
                 << "\nName the build folder with -p, or give the compiler's flags after --.\n";
    return nullptr;
  }
  return tooling::inferMissingCompileCommands(
      tooling::expandResponseFiles(std::move(database), llvm::vfs::getRealFileSystem()));
}

std::vector<std::string> projectSources(const Invocation &invocation) {
  std::set<std::string> sources;
  for (const std::string &file : invocation.database->getAllFiles()) {
    llvm::SmallString<256> real;
    if (!llvm::sys::fs::real_path(file, real) && real.str().starts_with(invocation.folders.root + "/"))
      sources.emplace(real);
  }
  return {sources.begin(), sources.end()};
}

} // namespace

UnitReport scanUnit(const tooling::CompilationDatabase &database, const std::string &source,
                    const ProjectFolders &folders, const SectionFactories &sections) {
  UnitReport report;
  report.source = source;
  const std::vector<tooling::CompileCommand> commands = database.getCompileCommands(source);
  const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk(llvm::vfs::createPhysicalFileSystem().release());
  if (commands.empty() || disk->setCurrentWorkingDirectory(commands.front().Directory)) {
    report.errors.push_back(source + ": error: no usable compile command. Configure the project again.");
    return report;
  }
  const auto fileManager = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), disk);
  auto action = std::make_unique<ScanAction>(
      [&](CompilerInstance &compiler) { return std::make_unique<SectionRunner>(compiler, folders, sections, report); });
  ErrorCollector collector(report.errors);
  tooling::ToolInvocation parse(clangCommand(commands.front().CommandLine, source), std::move(action),
                                fileManager.get());
  parse.setDiagnosticConsumer(&collector);
  if (!parse.run() && report.errors.empty())
    report.errors.push_back(source + ": error: Clang could not start on this file.");
  return report;
}

cl::OptionCategory &toolCategory() {
  static cl::OptionCategory category("Options");
  return category;
}

std::optional<Invocation> parseCommandLine(int argc, const char **argv, llvm::StringRef overview) {
  const char **end = argv + argc;
  const char **separator = std::find(argv, end, llvm::StringRef("--"));
  cl::HideUnrelatedOptions(toolCategory());
  if (!cl::ParseCommandLineOptions(static_cast<int>(separator - argv), argv, overview, &llvm::errs()))
    return std::nullopt;
  const auto root = existingPath(projectFlag, "project");
  const auto build = buildFlag.empty() ? std::optional<std::string>("") : existingPath(buildFlag, "build folder");
  if (!root || !build)
    return std::nullopt;

  Invocation invocation{{*root, *build}, nullptr, {}};
  if (separator == end)
    invocation.database = loadDatabase(invocation.folders);
  else
    invocation.database =
        std::make_unique<tooling::FixedCompilationDatabase>(".", std::vector<std::string>(separator + 1, end));
  if (!invocation.database)
    return std::nullopt;
  for (const std::string &argument : sourceArguments) {
    const auto source = existingPath(argument, "source");
    if (!source)
      return std::nullopt;
    invocation.sources.push_back(*source);
  }
  if (invocation.sources.empty())
    invocation.sources = projectSources(invocation);
  return invocation;
}

bool printErrors(const UnitReport &report) {
  for (const std::string &error : report.errors)
    llvm::errs() << error << '\n';
  return !report.errors.empty();
}

} // namespace palm
