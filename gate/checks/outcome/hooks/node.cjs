// Reports the tests of jest, vitest and mocha to rein, beside the project's own reporters. hooks.go describes the format.
'use strict';

const fs = require('fs');
const Module = require('module');
const path = require('path');
const { pathToFileURL } = require('url');
const { isMainThread } = require('worker_threads');

// A test may replace these later.
const { writeFileSync } = fs;
const { stringify } = JSON;

/** @typedef {{group: string, name: string, result: 'pass' | 'fail' | 'skip', failure?: string}} Test */
/** @typedef {(list: () => Test[]) => void} Finish */

/** These runners watch files, write new snapshots or allow `.only` unless CI is set. */
const needsCI = /\/(jest|jest-cli|vitest|react-scripts|craco|react-app-rewired|ava|playwright|@playwright\/test|@angular\/cli)\//;

const loader = /** @type {{_load: (request: string, ...rest: unknown[]) => unknown}} */ (/** @type {unknown} */ (Module));

function setCI() {
  process.env.CI = process.env.CI || 'true';
}

/**
 * Gives the report to the outermost runner alone, whose tests then see none of rein's Node settings.
 * @param {string} runner
 * @returns {Finish}
 */
function claim(runner) {
  const folder = process.env.REIN_REPORTS;
  if (!folder) return () => {};
  delete process.env.REIN_REPORTS;
  const options = (process.env.NODE_OPTIONS || '').replace(/--require "([^"\\]|\\.)*\/node_modules\/node\.cjs" ?/g, '').trim();
  if (options) process.env.NODE_OPTIONS = options;
  else delete process.env.NODE_OPTIONS;
  const file = path.join(folder, `${Date.now()}-${process.pid}`);
  return (list) => {
    try {
      writeFileSync(file, [{ runner }, ...list(), { end: true }].map((line) => stringify(line)).join('\n'));
    } catch {
      // rein then says that the names are not complete.
    }
  };
}

/** @param {unknown} text */
function shorten(text) {
  return String(text || '').slice(0, 4000);
}

/**
 * @typedef {{ancestorTitles: string[], title: string, status: string, failing?: boolean, failureMessages: string[]}} JestTest
 * @typedef {{testFilePath: string, testResults: JestTest[], testExecError?: {message: string}, failureMessage?: string}} JestFile
 * @typedef {{runCLI: (...args: unknown[]) => Promise<{results: {testResults: JestFile[]}}>}} JestCore
 */

/**
 * @param {JestFile} file
 * @returns {Test[]}
 */
function jestTests(file) {
  const group = file.testFilePath;
  /** @type {Test[]} */
  const tests = file.testResults.map((test) => {
    const name = [...test.ancestorTitles, test.title].join('/');
    if (test.status === 'failed') return { group, name, result: 'fail', failure: shorten(test.failureMessages[0]) };
    return { group, name, result: test.status === 'passed' && !test.failing ? 'pass' : 'skip' };
  });
  const error = file.testExecError;
  if (error) tests.push({ group, name: '', result: 'fail', failure: shorten(error.message || file.failureMessage) });
  return tests;
}

/**
 * @param {JestCore} core
 * @returns {JestCore}
 */
function hookJest(core) {
  /** @type {JestCore['runCLI']} */
  const runCLI = async (...args) => {
    const finish = claim('jest');
    const outcome = await core.runCLI(...args);
    finish(() => outcome.results.testResults.flatMap(jestTests));
    return outcome;
  };
  return Object.defineProperties(/** @type {JestCore} */ ({}), {
    ...Object.getOwnPropertyDescriptors(core),
    runCLI: { value: runCLI, enumerable: true },
  });
}

/**
 * @typedef {{file?: string, titlePath: () => string[], parent?: {file?: string}}} MochaTest
 * @typedef {{on: (event: string, listener: (test: MochaTest, error?: Error) => void) => void}} MochaRunner
 * @typedef {{prototype: {run: (...args: unknown[]) => MochaRunner}}} Mocha
 */

/** @param {Mocha} mocha */
function hookMocha({ prototype }) {
  const { run } = prototype;
  prototype.run = function (...args) {
    prototype.run = run;
    const finish = claim('mocha');
    const runner = run.apply(this, args);
    /** @type {Test[]} */
    const tests = [];
    for (const [event, result] of /** @type {const} */ ([['pass', 'pass'], ['fail', 'fail'], ['pending', 'skip']])) {
      runner.on(event, (test, error) => {
        const group = test.file || (test.parent && test.parent.file) || '';
        tests.push({ group, name: test.titlePath().join('/'), result, failure: shorten(error && error.message) });
      });
    }
    runner.on('end', () => finish(() => tests));
    return runner;
  };
}

/**
 * @typedef {{state: string, errors?: {message: string}[]}} VitestResult
 * @typedef {{name: string, filepath: string, fails?: boolean, tasks?: VitestTask[], result?: VitestResult}} VitestTask
 * @typedef {{ctx: {state: {getFiles: () => VitestTask[]}}, sort: (...args: unknown[]) => unknown}} VitestSequencer
 */

/**
 * @param {string} group
 * @param {string[]} names
 * @param {VitestTask} task
 * @returns {Test[]}
 */
function vitestTests(group, names, task) {
  const { state, errors = [] } = task.result || { state: 'skip' };
  const name = names.join('/');
  /** @type {Test} */
  const failed = { group, name, result: 'fail', failure: shorten(errors.map((error) => error.message).join('\n')) };
  if (!task.tasks) return [state === 'fail' ? failed : { group, name, result: state === 'pass' && !task.fails ? 'pass' : 'skip' }];
  const tests = task.tasks.flatMap((child) => vitestTests(group, [...names, child.name], child));
  return state === 'fail' && errors.length > 0 ? [...tests, failed] : tests;
}

/**
 * Every version hands its state to the sequencer. A reporter on the command line would replace the project's own.
 * @param {string} folder
 */
async function hookVitest(folder) {
  const finish = claim('vitest');
  /** @type {{BaseSequencer: {prototype: VitestSequencer}}} */
  const { BaseSequencer: { prototype } } = await import(pathToFileURL(path.join(folder, 'dist/node.js')).href);
  const { sort } = prototype;
  prototype.sort = function (...args) {
    prototype.sort = sort;
    const { ctx } = this;
    process.on('exit', () => finish(() => ctx.state.getFiles().flatMap((file) => vitestTests(file.filepath, [], file))));
    return sort.apply(this, args);
  };
}

/** Changes jest and mocha as they are loaded, whichever program loads them. */
function watchModules() {
  const load = loader._load;
  let hasMocha = false;
  loader._load = function (request, ...rest) {
    if (request === 'jest-cli' || request === '@jest/core') setCI();
    const loaded = load.call(this, request, ...rest);
    if (request === '@jest/core') return hookJest(/** @type {JestCore} */ (loaded));
    if (!hasMocha && /mocha(\.c?js)?$/.test(request) && typeof loaded === 'function' && loaded.name === 'Mocha') {
      hasMocha = true;
      hookMocha(loaded);
    }
    return loaded;
  };
}

function start() {
  const program = process.argv[1] && fs.existsSync(process.argv[1]) ? fs.realpathSync(process.argv[1]) : '';
  if (needsCI.test(program.slice(program.lastIndexOf('/node_modules/')))) setCI();
  // The output of node --test has the names.
  if (process.env.NODE_TEST_CONTEXT) claim('node');
  else if (program.endsWith('/vitest/vitest.mjs')) hookVitest(path.dirname(program)).catch(() => {});
  else watchModules();
}

// Deno reads NODE_OPTIONS too, and fails a program that reads the environment without leave.
if (!process.versions.deno && isMainThread && process.env.REIN_REPORTS) start();
