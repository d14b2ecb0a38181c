//! The protocol's methods. A notification is done before its first wait; a request takes the buffer as
//! it is, and then works on another thread.

use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, OnceLock};

use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use super::abilities::Abilities;
use super::buffer::Buffer;
use super::commands::{Done, Failure};
use super::convert::path_of;
use super::features::{self, Status};
use super::live::{self, Job};
use super::outbox::Outbox;
use super::session::{Session, Snapshot};
use super::{actions, commands, completion};
use crate::service::init::templates;

/// The protocol's code for a request that was understood and cannot be met.
const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

pub struct Server {
    client: Client,
    session: OnceLock<Arc<Session>>,
    /// Until the client is `initialized`, and the live thread takes them.
    jobs: Mutex<Option<Receiver<Job>>>,
}

impl Server {
    pub fn new(client: Client) -> Self {
        Self { client, session: OnceLock::new(), jobs: Mutex::default() }
    }

    pub fn log(&self, message: String) {
        let client = self.client.clone();
        tokio::spawn(async move { client.log_message(MessageType::WARNING, message).await });
    }

    /// Runs `work` on the blocking pool. A panic there fails this request alone.
    async fn work<T: Send + 'static>(&self, work: impl FnOnce(&Arc<Session>) -> T + Send + 'static) -> Result<T> {
        let session = self.session.get().ok_or_else(Error::invalid_request)?.clone();
        let failed =
            |_| Error { message: "stateward failed; its log has the details".into(), ..Error::internal_error() };
        tokio::task::spawn_blocking(move || work(&session)).await.map_err(failed)
    }

    /// Runs `work` on the file at `uri`, if it is ours.
    async fn on_file<T: Send + 'static>(
        &self,
        uri: &Url,
        work: impl FnOnce(&Session, &Snapshot) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some((session, path)) = self.session.get().zip(path_of(uri)) else { return Ok(None) };
        let buffer = session.buffer(&path);
        self.work(move |session| work(session, &session.snapshot(&path, buffer)?)).await
    }

    fn set_buffer(&self, uri: &Url, next: impl FnOnce(&Session, Option<Arc<Buffer>>) -> Option<Buffer>) {
        let Some((session, path)) = self.session.get().zip(path_of(uri)) else { return };
        let buffer = next(session, session.buffer(&path));
        let job = match &buffer {
            Some(buffer) => (!buffer.is_edited).then_some(Job::Watch),
            None => Some(Job::Closed(path.clone())),
        };
        let old = session.set_buffer(&path, buffer);
        session.buffer_changed(&path);
        if let Some(job) = job {
            session.tell_live(job);
            // Freeing a large tree takes a while.
            old.into_iter().for_each(|old| drop(tokio::task::spawn_blocking(move || drop(old))));
        }
    }

    pub async fn status(&self, file: TextDocumentIdentifier) -> Result<Option<Status>> {
        self.on_file(&file.uri, |session, snapshot| Some(features::status(session, snapshot))).await
    }

    pub async fn templates(&self, folder: TextDocumentIdentifier) -> Result<Vec<Value>> {
        let folder = path_of(&folder.uri).ok_or_else(|| Error::invalid_params("the URI must be a folder's"))?;
        let found = self.work(move |session| templates(&session.disk.config(&folder))).await?;
        Ok(found.into_iter().map(|(name, description)| json!({"name": name, "description": description})).collect())
    }

    /// Has the editor do its part of a command. Gives whether it did.
    async fn finish(&self, Done { edit, show, message }: Done) -> bool {
        if let Some(edit) = edit
            && !self.client.apply_edit(edit).await.is_ok_and(|answer| answer.applied)
        {
            self.client.show_message(MessageType::ERROR, "The editor refused the edit, so the file is as it was").await;
            return false;
        }
        if let Some(uri) = show.filter(|_| self.session.get().is_some_and(|session| session.abilities.shows_documents))
        {
            let params = ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: None };
            let client = self.client.clone();
            tokio::spawn(async move { client.show_document(params).await });
        }
        if let Some(message) = message {
            self.client.show_message(MessageType::INFO, message).await;
        }
        true
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let (abilities, (sender, jobs)) = (Abilities::of(&params), channel());
        let session = Session::new(abilities, Outbox::new(&self.client, abilities), sender);
        let folders = params.workspace_folders.iter().flatten().map(|folder| &folder.uri);
        let root = params.root_uri.iter().filter(|_| params.workspace_folders.iter().all(Vec::is_empty));
        for folder in folders.chain(root).filter_map(path_of) {
            session.folders.insert(folder);
        }
        self.session.get_or_init(|| Arc::new(session));
        self.jobs.lock().map_err(|_| Error::internal_error())?.replace(jobs);
        let server_info =
            Some(ServerInfo { name: "stateward".into(), version: Some(env!("CARGO_PKG_VERSION").into()) });
        Ok(InitializeResult { capabilities: abilities.ours(), server_info })
    }

    async fn initialized(&self, _: InitializedParams) {
        if let Some((session, jobs)) = self.session.get().zip(self.jobs.lock().ok().and_then(|mut jobs| jobs.take())) {
            live::start(session.clone(), jobs);
            // The manifests are read while the editor is still sending its first file.
            tokio::task::spawn_blocking(crate::formats::built_in);
        }
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, version, text, .. } = params.text_document;
        self.set_buffer(&uri, |session, _| Some(Buffer::open(uri.clone(), version, session.next_serial(), &text)));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        self.set_buffer(&uri, |session, old| {
            let Some(old) = old else {
                self.log(format!("An edit was dropped: {uri} is not open"));
                return None;
            };
            let lines = old.text.len_lines();
            if params
                .content_changes
                .first()
                .and_then(|edit| edit.range)
                .is_some_and(|at| at.start.line as usize > lines)
            {
                self.log(format!("An edit lies past the end of {uri}, and was applied at its end"));
            }
            Some(old.edited(version, session.next_serial(), params.content_changes, session.abilities.unit))
        });
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.set_buffer(&params.text_document.uri, |_, _| None);
    }

    async fn will_save(&self, params: WillSaveTextDocumentParams) {
        if let Some((session, path)) = self.session.get().zip(path_of(&params.text_document.uri))
            && let Some(buffer) = session.buffer(&path)
        {
            session.saving.insert(path, buffer.text.clone());
        }
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        if let Some((session, path)) = self.session.get().zip(path_of(&params.text_document.uri)) {
            session.tell_live(Job::Saved(path));
        }
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let paths: Vec<_> = params.changes.iter().filter_map(|change| path_of(&change.uri)).collect();
        if let Some(session) = self.session.get().filter(|_| !paths.is_empty()) {
            session.tell_live(Job::Changed(paths));
        }
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let Some(session) = self.session.get() else { return };
        let paths = |folders: Vec<WorkspaceFolder>| folders.into_iter().filter_map(|folder| path_of(&folder.uri));
        paths(params.event.removed).for_each(|folder| drop(session.folders.remove(&folder)));
        for folder in paths(params.event.added) {
            session.folders.insert(folder);
        }
        session.tell_live(Job::Folders);
    }

    async fn diagnostic(&self, params: DocumentDiagnosticParams) -> Result<DocumentDiagnosticReportResult> {
        let mut report = RelatedFullDocumentDiagnosticReport::default();
        if let Some((session, path)) = self.session.get().zip(path_of(&params.text_document.uri)) {
            let buffer = session.buffer(&path);
            report.full_document_diagnostic_report.items =
                self.work(move |session| session.pull(&path, buffer)).await?;
        }
        Ok(DocumentDiagnosticReport::Full(report).into())
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let uri = params.text_document.uri.clone();
        let actions =
            self.on_file(&uri, move |session, file| Some(actions::code_actions(session, file, &params))).await?;
        Ok(Some(actions.unwrap_or_default()))
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let is_done = match self.work(move |session| commands::run(session, &params)).await? {
            Ok(done) => self.finish(done).await,
            Err(Failure::Usage(message)) => return Err(Error::invalid_params(message)),
            // Helix shows the user nothing of a request's error.
            Err(Failure::Refused(message)) => {
                self.client.show_message(MessageType::ERROR, message).await;
                false
            }
        };
        Ok(Some(is_done.into()))
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        self.on_file(&text_document.uri, move |session, file| Some(completion::completions(session, file, position)))
            .await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.on_file(&text_document.uri, move |session, file| features::hover(session, file, position)).await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        let uri = params.text_document.uri;
        self.on_file(&uri.clone(), move |session, file| Some(features::symbols(session, file, &uri))).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.on_file(&text_document.uri, move |session, file| features::definition(session, file, position)).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        let with_id = params.context.include_declaration;
        self.on_file(&text_document.uri, move |session, file| {
            Some(features::references(session, file, position, with_id))
        })
        .await
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        let TextDocumentPositionParams { text_document, position } = params;
        self.on_file(&text_document.uri, move |session, file| features::prepare_rename(session, file, position)).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        let rename =
            move |session: &Session, file: &Snapshot| Some(features::rename(session, file, position, &params.new_name));
        let refused = |message: String| Error { code: REQUEST_FAILED, message: message.into(), data: None };
        self.on_file(&text_document.uri, rename).await?.transpose().map_err(refused)
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.on_file(&params.text_document.uri, |session, file| Some(features::links(session, file))).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        let uri = params.text_document.uri;
        self.on_file(&uri.clone(), move |session, file| Some(features::lenses(session, file, &uri))).await
    }
}
